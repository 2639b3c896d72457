"""The film of descent: never blank, true to its steps, and never stale."""

import re

from playwright.sync_api import expect

from benchmarks.driver import click, go, settle, slider

WATCH = """() => {
    const root = document.querySelector('.fs-charts[data-epoch]');
    window.seen = { epochs: [], blank: 0, looks: 0 };
    new MutationObserver((changes) => seen.epochs.push(...changes.map(c => +c.oldValue)))
        .observe(root, { attributeFilter: ['data-epoch'], attributeOldValue: true });
    (function look() {
        seen.looks++;
        const parts = ['.fs-descent .js-line', '.fs-fit .js-line', '.fs-plot .point'];
        const drawn = parts.every(s => document.querySelector(s));
        if (!drawn || !root.isConnected) seen.blank++;
        requestAnimationFrame(look);
    })();
}"""


def press(page, name):
    page.locator(".fs-player").get_by_role("button", name=name).click()


def test_pause_holds_a_step_is_one_step_and_resume_loses_none(visit):
    page = visit("polynomial?example=curve&alpha=0.01&epochs=60")
    player = page.locator(".fs-charts[data-epoch]")
    page.evaluate(
        """() => { for (const b of [2, 0]) document.querySelectorAll('.fs-player button')[b].click() }"""
    )
    page.evaluate(WATCH)
    page.wait_for_timeout(400)
    assert (player.get_attribute("data-state"), player.get_attribute("data-epoch")) == (
        "paused",
        "0",
    )
    press(page, "Step")
    expect(player).to_have_attribute("data-epoch", "1")
    page.get_by_role("tab", name="Coefficients").click()  # a rerun leaves the film where it is
    assert settle(page).locator(".fs-readout").inner_text().startswith("Step 1:")
    press(page, "Resume")
    expect(player).to_have_attribute("data-state", "ended", timeout=60_000)
    seen = page.evaluate("seen")
    assert sorted({*seen["epochs"], 60}) == list(range(61))
    assert seen["looks"] > 10
    assert seen["blank"] == 0


def test_changing_a_setting_or_leaving_in_mid_run_leaves_nothing_stale(visit):
    page = visit("polynomial?example=cars&degree=8")  # thousands of steps, sent as they are taken
    page.evaluate(WATCH)
    slider(page, "Bendiness").press("Home")
    expect(page.locator(".fs-plot").first).to_have_attribute(
        "aria-label", re.compile("a straight line"), timeout=30_000
    )
    press(settle(page), "Skip to end")
    expect(page.locator(".fs-readout")).to_contain_text("converged", timeout=30_000)
    gap = page.evaluate("""() => {
        const exact = document.querySelector('.fs-fit')._fullData.find(t => t.name.startsWith('Exact'));
        const walked = document.querySelector('.fs-descent')._fullData[0];
        return Math.max(...Array.from(exact.y, (y, i) => Math.abs(y - walked.y[i])));
    }""")
    assert gap < 0.01
    assert page.evaluate("seen.blank") == 0
    press(page, "Restart")
    assert go(page, "Logistic").locator(".fs-player").count() == 1
    assert "diagnosis" in page.locator(".fs-plot").first.get_attribute("aria-label")
    assert go(page, "Data").locator(".fs-charts").count() == 0


def test_a_redrawn_curve_lies_on_its_axes_and_answers_the_pointer_with_its_new_value(visit):
    page = visit("polynomial?example=curve&degree=2", reduced_motion="reduce")
    for key in ("ArrowRight", "Home"):
        slider(page, "Bendiness").press(key)
        x, y, value = settle(page).evaluate("""() => {
            const [plot, sheet] = ['.fs-plot', '.fs-fit'].map((name) => document.querySelector(name));
            const curve = sheet._fullData.find((trace) => trace.name.startsWith('Exact'));
            const { left, top } = sheet.getBoundingClientRect(), { xaxis, yaxis } = sheet._fullLayout;
            const [x, y] = [curve.x[40], curve.y[40]];
            return [left + xaxis._offset + xaxis.l2p(x), top + yaxis._offset + yaxis.l2p(y), y];
        }""")
        page.mouse.move(x - 3, y)
        page.wait_for_timeout(200)
        page.mouse.move(x, y)
        expect(page.locator(".hovertext")).to_contain_text(f", {value:.5f}"[:-2])
        page.mouse.move(0, 0)


def test_only_the_bowl_fetches_the_whole_of_plotly_and_the_film_plays_on(visit):
    page = visit("linear")
    fetched = """() => performance.getEntriesByType('resource')
        .filter(file => file.name.includes('/component/')).map(file => file.decodedBodySize)"""
    [flat] = page.evaluate(fetched)
    click(page, "How training works", "tab")
    expect(page.locator(".gl-container #scene canvas")).to_have_count(1)
    assert flat < page.evaluate(fetched)[1] / 3
    page.evaluate(WATCH)
    press(page, "Restart")
    expect(page.locator(".fs-charts[data-epoch]")).to_have_attribute(
        "data-state", "ended", timeout=60_000
    )
    assert page.evaluate("seen.blank") == 0
