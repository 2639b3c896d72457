"""Someone's work outlasts a refresh, a sleep and a restart, in their own tab and in no other."""

import socket
import threading
from contextlib import contextmanager, suppress
from urllib.parse import urlparse

import pytest
import requests
from playwright.sync_api import expect
from visitor import csv, shop

from benchmarks import driver
from benchmarks.driver import answer, click, go, pick, settle, upload
from benchmarks.headless import Visitor

STILL = {"reduced_motion": "reduce"}
STORED = """async () => {
    const opening = indexedDB.open('fitsheet');
    await new Promise((done) => { opening.onsuccess = done });
    const all = opening.result.transaction('fitsheet').objectStore('fitsheet').getAll();
    await new Promise((done) => { all.onsuccess = done });
    return all.result.map((record) => new TextDecoder('latin1').decode(record.sealed));
}"""


def sheet(target="apples", seed=0):
    return csv(shop(seed=seed).drop(columns="big").rename(columns={"sales": f"{target} sales"}))


def at_work(page, target="apples"):
    """An upload, a decision and a pin, on the Linear page."""
    go(upload(page, f"{target}.csv", sheet(target)), "Linear")
    return click(pick(page, "Scaling", "Min–max"), "Pin")


def assert_at_work(page, said):
    expect(page.get_by_role("button", name="Pinned")).to_be_visible(timeout=60_000)
    assert answer(settle(page)) == said
    expect(page.get_by_role("combobox", name="Scaling")).to_have_value("Min–max")


def refresh(page):
    page.reload()
    return settle(page)


@contextmanager
def cable(port):
    """A relay to the test's own server. Clearing the event cuts it, as a closed laptop does."""
    live, ends, listener = threading.Event(), [], socket.create_server(("127.0.0.1", 0))

    def pump(source, sink):
        with suppress(OSError):
            while data := source.recv(65_536):
                sink.sendall(data)
        with suppress(OSError):  # or the browser would wait on a connection that the server closed
            sink.shutdown(socket.SHUT_RDWR)

    def accept():
        with suppress(OSError):
            while near := listener.accept()[0]:
                if not live.is_set():
                    near.close()
                    continue
                ends.extend(pair := (near, socket.create_connection(("127.0.0.1", port))))
                for way in (pair, pair[::-1]):
                    threading.Thread(target=pump, args=way, daemon=True).start()

    def cut():
        live.clear()
        while ends:
            with suppress(OSError), ends.pop() as end:
                end.shutdown(socket.SHUT_RDWR)

    live.set()
    threading.Thread(target=accept, daemon=True).start()
    with listener:
        yield f"http://127.0.0.1:{listener.getsockname()[1]}", cut, live.set
        cut()


def test_each_tab_keeps_its_own_work_and_nobody_else_can_read_it(visit):
    apples = at_work(visit(**STILL))
    pears = apples.context.new_page()
    pears.goto(apples.url.split("linear")[0])
    assert "apples" not in settle(pears).content()
    at_work(pears, "pears")
    for page, name in ((apples, "apples"), (pears, "pears")):
        said = answer(page)
        assert name in said
        assert_at_work(refresh(page), said)

    address = urlparse(apples.url)
    stranger = visit(f"linear?{address.query}", **STILL)
    assert "kept only in the tab" in answer(stranger)
    assert not {"apples", "mpg"} & set(stranger.inner_text("body").replace("“", " ").split())

    apples.close()
    sealed = pears.evaluate(STORED)
    assert len(sealed) == 2
    assert not any("UEsD" in text or "apples" in text for text in sealed)  # "UEsD" opens a zip
    click(click(pears, "Start afresh"), "Forget it all")
    assert len(pears.evaluate(STORED)) == 1
    assert "pears" not in pears.evaluate("JSON.stringify(sessionStorage)")
    assert "“mpg”" in answer(refresh(pears))


def test_work_outlasts_a_long_break_and_a_restart_with_no_action(visit):
    port, short = driver.free_port(), "--server.disconnectedSessionTTL=1"
    with cable(port) as (url, cut, mend):
        with driver.serve(short, port=port):
            page = at_work(visit(base=url, **STILL))
            said, session = answer(page), page.evaluate("fitsheetKeeper.session")
            cut()
            page.wait_for_timeout(3_000)
            mend()
            page.wait_for_function("(old) => fitsheetKeeper.session !== old", arg=session)
            assert_at_work(page, said)
            session = page.evaluate("fitsheetKeeper.session")
            cut()
        with driver.serve(port=port):
            mend()
            page.wait_for_function("(old) => fitsheetKeeper.session !== old", arg=session)
            assert_at_work(page, said)
            assert "apples" in go(page, "Predict").get_by_test_id("stMain").inner_text()


@pytest.mark.parametrize(
    "refusal",
    [
        "IDBFactory.prototype.open = Storage.prototype.setItem = () => { throw new Error('refused') }",
        "Object.defineProperty(Crypto.prototype, 'subtle', {}); delete Crypto.prototype.subtle",
    ],
    ids=["storage is refused", "plain HTTP has no cipher"],
)
def test_where_the_sheet_cannot_be_kept_the_decisions_are_and_it_is_asked_for(visit, refusal):
    page = visit(**STILL)
    page.add_init_script(refusal)
    said = answer(at_work(refresh(page)))
    assert "Upload “apples.csv” again" in answer(refresh(page))
    assert "mpg" not in go(page, "Polynomial").inner_text("body")
    assert_at_work(upload(go(page, "Linear"), "apples.csv", sheet()), said)


def test_a_tab_that_is_brought_back_long_after_it_closed_has_forgotten(visit):
    page = at_work(visit(**STILL))
    address = page.url
    page.goto("about:blank")  # as a reopened tab does, this one keeps its storage
    page.add_init_script("const now = Date.now; Date.now = () => now() + 61_000")
    page.goto(address)
    assert "kept only in the tab" in answer(settle(page))
    assert not page.evaluate(STORED)


def test_a_saved_analysis_opens_in_another_browser_with_the_same_answers(visit):
    def answers(page):
        return [answer(go(page, title)) for title in ("Overfitting", "Predict", "Linear")]

    first = at_work(visit(**STILL))
    before = answers(first)
    with first.expect_download() as started:
        click(first, "Save").get_by_role("button", name="Save with the rows").click()
    name, content = started.value.suggested_filename, started.value.path().read_bytes()
    first.context.close()
    second = upload(visit(**STILL), name, content)
    assert answers(second) == before
    assert_at_work(second, before[-1])


def test_back_takes_one_press_for_each_page(visit):
    page = go(visit(**STILL), "Linear")
    for scaling in ("Min–max", "None"):
        pick(page, "Scaling", scaling)
    expect(go(page, "Polynomial").get_by_text("degree 2").first).to_be_visible(timeout=60_000)
    settle(page).go_back()
    expect(page.get_by_role("heading", name="Linear")).to_be_visible(timeout=60_000)
    assert urlparse(settle(page).url).path == "/linear"
    page.go_back()
    assert urlparse(settle(page).url).path == "/"


def test_a_hosted_server_itself_refuses_a_file_past_the_limit():
    with driver.serve(environment={"FITSHEET_LIMITS": "hosted"}) as server:
        visitor = Visitor(server.url)
        visitor.run()
        with pytest.raises(requests.HTTPError, match="413"):
            visitor.upload("large.csv", b"a,b\n" + b"1,2\n" * 2_700_000)
        visitor.close()
