"""Controls keep to the plan through closed menus and quick clicks."""

import json

import numpy as np
import pandas as pd
from playwright.sync_api import expect
from visitor import csv, shop

from benchmarks.driver import click, pick, settle, upload

STILL = {"reduced_motion": "reduce"}


def test_a_closed_menu_does_not_bring_its_old_value_back(visit):
    page = pick(click(visit("linear", **STILL), "Descent"), "Step size (learning rate α)", "3")
    page.keyboard.press("Escape")
    assert "alpha=3" in page.url
    click(click(page, "Use the automatic step size"), "Coefficients", "tab")
    assert "alpha" not in page.url


def test_a_bad_row_number_stays_in_view_beside_its_message(visit):
    page = upload(visit("", **STILL), "shop.csv", csv(shop()))
    box = page.get_by_role("combobox", name="Leave out mistyped rows")
    box.fill("999")
    box.press("Enter")
    expect(settle(page).get_by_test_id("stAlertContentError")).to_be_in_viewport()
    expect(page.get_by_test_id("stMain").locator("[data-tag]")).to_have_text("999")


def test_a_closed_menu_that_names_a_removed_input_does_no_harm(visit):
    page = click(visit("logistic?example=penguins", **STILL), "Axes")
    page.keyboard.press("Escape")
    click(click(page, "Remove flipper length"), "Coefficients", "tab")
    assert "axes" not in page.url
    expect(page.get_by_test_id("stAlertContentError")).to_have_count(0)


def test_quick_ticks_in_the_columns_grid_all_count_and_it_keeps_its_place(visit):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(90, 30)).round(2)).add_prefix("x")
    page = click(upload(visit(**STILL), "wide.csv", csv(frame)), "Columns", "tab")
    grid = page.locator(".dvn-scroller")
    grid.scroll_into_view_if_needed()
    grid.evaluate("(scroller) => { scroller.scrollTop = 330 }")
    page.wait_for_timeout(300)
    box, place = grid.bounding_box(), grid.evaluate("(scroller) => scroller.scrollTop")
    for row in range(5):
        page.mouse.click(box["x"] + 63, box["y"] + 85 + 33 * row, delay=30)
        page.wait_for_timeout(250)
    kept = json.loads(settle(page).evaluate("fitsheetKeeper.data.state"))
    assert len(kept["own"]["plan"]["removed"]) == 5
    assert grid.evaluate("(scroller) => scroller.scrollTop") == place > 0


def test_a_failed_paste_is_explained_beside_it_and_kept(visit):
    page = click(visit(**STILL), "Paste cells")
    page.get_by_role("textbox").fill('{"not": "cells"}')
    menu = click(page, "Use these cells").get_by_test_id("stPopoverBody")
    expect(menu).to_contain_text("JSON")
    expect(menu.get_by_role("textbox")).to_have_value('{"not": "cells"}')
