"""Every page, light on a laptop and dark on a phone: nothing overflows, and axe-core is content."""

import pytest
from axe_playwright_python.sync_playwright import Axe

from fitsheet.ui.shell import PAGES

OURS = {"include": [["[data-testid=stHtml]"], [".fs-charts"]]}
OVERFLOWING = """() => [...document.querySelectorAll(
    '[data-testid=stMain] :is(.fs-plot, .fs-answer, .fs-figures, .fs-player, h1, h3, .stButton, .stSlider)')]
    .filter(e => e.getBoundingClientRect().right > innerWidth || e.scrollWidth > e.clientWidth + 12)
    .map(e => e.outerHTML.slice(0, 80))"""


@pytest.mark.parametrize("page", PAGES)
@pytest.mark.parametrize(("scheme", "width"), [("light", 1366), ("dark", 390)])
def test_a_page_fits_and_is_accessible(visit, page, scheme, width):
    shown = visit(
        "" if page == "data" else page, width=width, color_scheme=scheme, reduced_motion="reduce"
    )
    assert shown.evaluate(OVERFLOWING) == []
    violations = Axe().run(shown, OURS).response["violations"]
    assert [v["id"] for v in violations if v["impact"] in ("serious", "critical")] == []
    assert all(plot.get_attribute("aria-label") for plot in shown.locator(".fs-plot").all())
