"""The main jobs, in a real browser against a real server."""

import io
import subprocess
import sys
import zipfile
from string import ascii_lowercase
from urllib.parse import urlparse

import numpy as np
import pandas as pd
import psutil
from playwright.sync_api import expect
from visitor import NASTY, csv, shop

from benchmarks import driver
from benchmarks.driver import answer, click, go, pick, settle, slider, upload

STILL = {"reduced_motion": "reduce"}
PLOTTED = "[...document.querySelectorAll('.fs-plot')].map(p => p._fullData.map(t => Array.from(t.y ?? [])))"


def download(page, label):
    with page.expect_download() as started:
        page.get_by_role("button", name=label).click()
    return started.value.path()


def test_from_a_cold_deep_link_through_an_upload_to_predictions(browser, tmp_path):
    with (tmp_path / "log").open("wb") as log, driver.serve(log=log) as cold:
        page, hosts = browser.new_page(viewport={"width": 1366, "height": 768}), set()
        page.on("request", lambda request: hosts.add(urlparse(request.url).hostname))
        page.goto(f"{cold.url}/overfitting")
        assert "A quadratic curve is about right" in answer(settle(page))
        assert page.get_by_test_id("stTopNavLink").all_inner_texts()[:2] == ["Data", "Best fit"]
        listening = [
            c.laddr.ip for c in psutil.Process(cold.pid).net_connections() if c.status == "LISTEN"
        ]
        assert listening == ["127.0.0.1"]

        workbook = io.BytesIO()
        shop().drop(columns="big").to_excel(workbook, index=False)
        upload(go(page, "Data"), "shop.xlsx", workbook.getvalue())
        assert "“sales”" in answer(click(page, "Watch it train"))
        pick(page, "Scaling", "Min–max")
        expect(page.locator("[data-state=ended]")).to_contain_text("Descent", timeout=60_000)
        go(page, "Overfitting")
        assert page.get_by_role("heading", level=3).all_inner_texts()[:2] == [
            "Too simple",
            "About right",
        ]
        expect(page.get_by_role("combobox", name="Scaling")).to_have_value("Min–max")

        click(click(page, "Use the best fit"), "Predict a file", "tab")
        new = shop(20, seed=9)
        upload(page, "new.csv", csv(new.drop(columns="sales")))
        predicted = pd.read_excel(download(page, "Download for Excel"), engine="openpyxl")
        assert np.abs(predicted["predicted sales"] - new["sales"]).mean() < 4  # the noise is 3
        assert urlparse(page.url).query == "table=own"
        assert hosts - {None} == {"127.0.0.1"}
        page.close()
    assert "sales" not in (tmp_path / "log").read_text()


def test_a_shared_link_reopens_the_same_figures_on_a_phone(visit):
    teacher = visit("polynomial?example=curve", **STILL)
    slider(teacher, "Bendiness").press("End")
    assert "degree 12" in answer(settle(teacher))
    address = urlparse(teacher.url)
    student = visit(f"{address.path[1:]}?{address.query}", width=390, height=844, **STILL)
    assert answer(student) == answer(teacher)
    assert student.evaluate(PLOTTED)[0] == teacher.evaluate(PLOTTED)[0]


def test_two_visitors_never_see_each_others_upload(visit):
    pages = {name: visit(**STILL) for name in ("apples", "pears")}
    for seed, (name, page) in enumerate(pages.items()):
        upload(
            page, "same-name.csv", csv(shop(seed=seed).rename(columns={"sales": f"{name} sales"}))
        )
    for name, other in (("apples", "pears"), ("pears", "apples")):
        assert name in answer(go(pages[name], "Linear"))
        assert other not in pages[name].content()
    assert "apples" not in visit(**STILL).content()


def test_users_text_stays_text_on_pages_and_in_the_report(visit, browser, tmp_path):
    odd = "a -> b :smile: www.x.org $1$ :red[z] m@x"
    frame = (
        shop()
        .drop(columns="big")
        .rename(columns={"spend": NASTY, "staff": odd, "sales": f"{NASTY}!"})
    )
    page = upload(visit(**STILL), "<i>f</i>.csv", csv(frame.replace("west", "</script>=1+1")))
    for title in ("Data", "Best fit", "Linear", "Logistic", "Overfitting", "Predict"):
        main = go(page, title).get_by_test_id("stMain")
        assert NASTY in main.inner_text().replace("\u2060", "")
        assert main.locator("img, b, i, strong, a[href], .katex, tspan[style*=bold]").count() == 0
    assert odd in main.inner_text().replace("\u2060", "")

    click(page, "Take it to Excel", "tab")
    assert zipfile.is_zipfile(download(page, "Excel workbook"))
    click(page, "Report")
    (saved := tmp_path / "report.html").write_bytes(download(page, "the report").read_bytes())
    report = browser.new_context(offline=True).new_page()
    report.goto(saved.as_uri())
    expect(report.locator(".js-plotly-plot")).to_have_count(3)
    assert NASTY in report.locator("h1").inner_text()
    assert NASTY in report.locator(".xtitle").first.text_content()
    assert report.locator("main").locator("img, b, i, script").count() == 0


def test_long_work_shows_progress_and_can_be_stopped(visit):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(40_000, 60)).round(2)).add_prefix("x")
    page = upload(
        visit(**STILL),
        "wide.csv",
        csv(frame.assign(y=rng.choice(list(ascii_lowercase), len(frame)))),
    )
    page.get_by_role("button", name="Find the best fit").click()
    page.get_by_test_id("stMain").get_by_role("button", name="Stop").click()
    expect(page.get_by_text("Finding the best fit was stopped.")).to_be_visible(timeout=30_000)
    expect(page.get_by_role("button", name="Start again")).to_be_visible()


def test_the_installed_command_starts_the_same_app(visit, tmp_path):
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run(
        [*pip, "install", "--no-deps", "--target", tmp_path / "site", driver.ROOT], check=True
    )
    installed = {
        path.name for path in (tmp_path / "site").iterdir() if "dist-info" not in path.name
    }
    assert installed == {"bin", "fitsheet", "mlcore"}
    command = [sys.executable, str(tmp_path / "site/bin/fitsheet")]
    where = {"PYTHONPATH": str(tmp_path / "site")}
    with driver.serve(
        "--server.baseUrlPath=sub", command=command, environment=where, folder=tmp_path
    ) as app:
        page = visit("sub/logistic", base=app.url, **STILL)
        assert "diagnosis" in answer(page)
        assert page.locator(".fs-plot .point").count() > 500
        assert [
            c.laddr.ip for c in psutil.Process(app.pid).net_connections() if c.status == "LISTEN"
        ] == ["127.0.0.1"]
