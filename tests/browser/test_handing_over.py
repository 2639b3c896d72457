"""What leaves the browser: the report on paper, a chart's picture, and a download that fails."""

import re
import struct

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from visitor import csv, shop

from benchmarks.driver import click, go, upload
from fitsheet import best_fit
from fitsheet.export.report import report


def printed_pages(browser, html, paper):
    page = browser.new_context(offline=True).new_page()
    page.set_content(html)
    page.locator(".page[style]").first.wait_for()
    pages = len(re.findall(rb"/Type\s*/Page\b", page.pdf(format=paper)))
    page.context.close()
    return pages


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_the_report_prints_on_two_pages_however_long_its_words(browser, paper):
    rng = np.random.default_rng(0)
    names = [f"Question {n}: {'how much do you agree with it ' * 4}{n}" for n in range(30)]
    frame = pd.DataFrame(rng.normal(size=(400, 30)), columns=names)
    frame[target := "The result " * 12 + "in all"] = frame.sum(axis=1) + rng.normal(size=400)
    words = {
        "report_title": "Title " * 16,
        "report_author": "Name " * 20,
        "report_remark": "So. " * 125,
    }
    analysis = best_fit(frame, target).but(**words)
    assert printed_pages(browser, html := report(analysis), paper) == 2
    assert all(text.strip() in html for text in words.values())
    assert "Coefficient" not in html.split("<script>")[0]
    assert printed_pages(browser, report(analysis.but(report_appendix=True)), paper) > 2


def test_the_report_takes_words_that_were_typed_just_before_the_click(visit):
    page = click(visit("predict"), "Report")
    page.get_by_label("Title").fill("Fuel <b>bills</b>")
    with page.expect_download() as started:
        page.get_by_role("button", name="Download the report").click()
    assert "<h1>Fuel &lt;b&gt;bills&lt;/b&gt;</h1>" in started.value.path().read_text("utf-8")


def test_a_chart_is_saved_as_a_picture(visit):
    figure = visit("linear", reduced_motion="reduce").locator(".fs-figure").first
    figure.hover()
    with figure.page.expect_download() as started:
        figure.get_by_role("button", name="Save picture").click()
    picture = started.value.path().read_bytes()
    assert picture.startswith(b"\x89PNG")
    assert struct.unpack(">I", picture[16:20])[0] >= 1280


def test_a_download_that_fails_says_why(visit):
    page = click(go(upload(visit(), "shop.csv", csv(shop())), "Predict"), "Predict a file", "tab")
    upload(page, "new.csv", csv(shop(5).assign(remark=["x" * 40_000, *"abcd"])))
    page.get_by_role("button", name="Download for Excel").click()
    expect(page.get_by_text("40,000 characters")).to_be_visible(timeout=60_000)
