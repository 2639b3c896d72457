"""Every page, light on a laptop and dark on a phone: nothing overflows, and axe-core is content."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from benchmarks.driver import click, settle
from fitsheet.ui.shell import PAGES

OURS = {"include": [["[data-testid=stHtml]"], [".fs-charts"]]}
OVERFLOWING = """() => [...document.querySelectorAll(
    `[data-testid=stMain] :is(.fs-plot, .fs-matters, .fs-answer, .fs-figures, .fs-player,
    h1, h3, .stButton, .stSlider)`)]
    .filter(e => e.getBoundingClientRect().right > innerWidth || e.scrollWidth > e.clientWidth + 12)
    .map(e => e.outerHTML.slice(0, 80))"""


@pytest.mark.parametrize("page", [*PAGES, "best?example=customers"])
@pytest.mark.parametrize(("scheme", "width"), [("light", 1366), ("dark", 390)])
def test_a_page_fits_and_is_accessible(visit, page, scheme, width):
    shown = visit(
        "" if page == "data" else page, width=width, color_scheme=scheme, reduced_motion="reduce"
    )
    assert shown.evaluate(OVERFLOWING) == []
    violations = Axe().run(shown, OURS).response["violations"]
    assert [v["id"] for v in violations if v["impact"] in ("serious", "critical")] == []
    assert all(plot.get_attribute("aria-label") for plot in shown.locator(".fs-plot").all())


def test_on_a_phone_the_menu_is_labelled_and_closes_and_formulas_fit(visit):
    page = visit("best", width=390, height=844, reduced_motion="reduce")
    menu = page.get_by_test_id("stExpandSidebarButton")
    assert "Menu" in menu.evaluate("e => getComputedStyle(e, '::after').content")
    menu.click()
    page.get_by_test_id("stSidebarNavLink").filter(has_text="Logistic").click()
    expect(page.get_by_test_id("stSidebar")).to_have_attribute("data-collapsed", "true")
    click(settle(page), "The maths", "tab")
    too_wide = "es => es.filter(e => e.scrollWidth > e.clientWidth + 2).map(e => e.innerText)"
    assert page.locator(".katex-display").first.is_visible()
    assert page.locator(".katex-display").evaluate_all(too_wide) == []
    assert "\\" not in page.get_by_test_id("stMain").aria_snapshot().replace('\\"', "")


def test_a_screen_reader_hears_a_columns_name_as_it_was_written(visit):
    page = visit("predict?example=houses")
    expect(page.get_by_role("spinbutton", name="size (sq ft)", exact=True)).to_be_visible()


def test_the_keyboard_reaches_an_answer_from_the_first_screen(visit):
    page = visit()
    for _ in range(30):
        page.keyboard.press("Tab")
        if "house worth" in page.evaluate("document.activeElement.innerText ?? ''")[:30]:
            break
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Best fit")).to_be_visible(timeout=60_000)
