"""A seeded walk in a real browser, which alone has closed menus, quick clicks and live descent.

A step that only looks must leave the plan alone, and a control must keep what it was set to.
BROWSER_STEPS and WALK_SEED make the walk longer or another.
"""

import json
import os
import random
from contextlib import suppress

import pandas as pd
import pytest
from playwright.sync_api import TimeoutError as NotThereError
from visitor import csv, shop

from benchmarks.driver import settle, upload
from fitsheet.ui.guard import FAULT

STEPS, SEED = int(os.environ.get("BROWSER_STEPS", 10)), os.environ.get("WALK_SEED", "0")
MENU = "[data-testid=stPopoverBody]"
ONE_SHOT = ("Mistyped? Leave it out",)  # these act, and then show no choice again


class Walk:
    def __init__(self, page, rng):
        self.page, self.rng, self.trail = page, rng, []

    @property
    def plans(self):
        """As the server last gave them to the browser to keep."""
        kept = json.loads(self.page.evaluate("fitsheetKeeper.data.state") or "{}")
        return kept.get("touched", {}) | {"own": kept.get("own", {}).get("plan", {})}

    def any(self, selector):
        """In the open menu, if there is one."""
        menus = self.page.locator(f"{MENU}:visible")
        scope = menus.last if menus.count() else self.page
        found = scope.locator(selector).filter(visible=True)
        if not (size := found.count()):
            raise NotThereError(selector)
        chosen = found.nth(self.rng.randrange(size))
        name = chosen.get_attribute("aria-label", timeout=3_000) or chosen.inner_text(timeout=3_000)
        self.trail[-1] += f" {name!r}"
        return chosen, name

    def close_menu(self):
        if self.page.locator(f"{MENU}:visible").count():
            self.page.keyboard.press("Escape")
            self.page.wait_for_timeout(150)

    def look_at_page(self):
        self.close_menu()
        for _ in range(self.rng.choice([1, 1, 2])):  # the second while the first still loads
            self.any("[data-testid=stTopNavLink]")[0].click(timeout=3_000)

    def look_at_tab(self):
        self.close_menu()
        self.any("[role=tab], [data-testid=stExpander] summary")[0].click(timeout=3_000)

    def look_at_menu(self):
        self.close_menu()
        self.any("[data-testid=stPopoverButton]")[0].click(timeout=3_000)

    def look_at_film(self):
        self.close_menu()
        self.any(".fs-player button")[0].click(timeout=3_000, force=True)

    def look_after_refresh(self):
        if self.rng.random() < 0.3:
            self.page.reload()

    def choose(self):
        box, name = self.any("[data-testid=stSelectbox] [role=combobox]")
        box.click(timeout=3_000)
        options = self.page.get_by_role("option")
        options.first.wait_for(timeout=3_000)
        option = options.nth(self.rng.randrange(min(options.count(), 7)))
        self.trail[-1] += f" = {(wanted := option.inner_text(timeout=3_000))!r}"
        option.click(timeout=3_000)
        shown = settle(self.page).get_by_role("combobox", name=name, exact=True)
        if name not in ONE_SHOT and shown.count() == 1:
            assert shown.input_value().strip() == wanted.strip()

    def slide_quickly(self):
        slider, name = self.any("[data-testid=stSlider] input")
        for _ in range(self.rng.randint(1, 4)):
            slider.press(self.rng.choice(["ArrowRight", "ArrowRight", "ArrowLeft"]), timeout=3_000)
            wanted = slider.get_attribute("aria-valuetext", timeout=3_000)
            self.page.wait_for_timeout(self.rng.choice([0, 60, 250]))
        self.trail[-1] += f" = {wanted}"
        self.page.wait_for_timeout(250)  # a slider waits for more keys before it reports
        shown = settle(self.page).get_by_role("slider", name=name, exact=True)
        if shown.count() == 1:
            assert shown.get_attribute("aria-valuetext") == wanted

    def switch_quickly(self):
        label, name = self.any("[data-testid=stCheckbox] label")
        clicks, before = self.rng.randint(1, 3), label.locator("input").is_checked()
        for _ in range(clicks):
            label.click(timeout=3_000, delay=20)
        shown = settle(self.page).locator("[data-testid=stCheckbox] label", has_text=name)
        if shown.count() == 1:
            assert shown.locator("input").is_checked() == (before != clicks % 2)

    def press(self):
        kinds = "[data-testid=stButton], [data-testid=stButtonGroup]"
        button, name = self.any(f":is({kinds}) button:enabled")
        if name != "Forget it all":
            button.click(timeout=3_000)

    def type_number(self):
        field, _ = self.any("[data-testid=stNumberInput] input:enabled")
        field.fill(typed := self.rng.choice(["0", "1", "2", "7", "250"]), timeout=3_000)
        self.trail[-1] += f" = {typed}"
        field.press("Enter", timeout=3_000)

    def change_inputs(self):
        self.close_menu()
        inputs = "[data-testid=stSidebar] [data-testid=stMultiSelect]"
        chips = f"{inputs} button[aria-label^=Remove]"
        if self.page.locator(chips).count() > 1 and self.rng.random() < 0.5:
            self.any(chips)[0].click(timeout=3_000)
            return
        self.any(f"{inputs} input")[0].click(timeout=3_000)
        options = self.page.get_by_role("option").filter(has_not_text="Select")
        with suppress(NotThereError):
            options.nth(self.rng.randrange(max(min(options.count(), 5), 1))).click(timeout=2_000)
        self.page.keyboard.press("Escape")

    def step(self):
        moves = {
            self.look_at_page: 3,
            self.look_at_tab: 4,
            self.look_at_menu: 3,
            self.look_at_film: 1,
            self.look_after_refresh: 1,
            self.choose: 4,
            self.slide_quickly: 2,
            self.switch_quickly: 1,
            self.press: 3,
            self.type_number: 1,
            self.change_inputs: 1,
        }
        move, before = self.rng.choices(list(moves), list(moves.values()))[0], self.plans
        self.trail.append(f"{self.page.url.split('/')[-1].split('?')[0]}: {move.__name__}")
        try:
            move()
        except NotThereError:
            self.trail[-1] += " (not there)"
            if "'" not in self.trail[-1]:
                return  # nothing was touched
        shown = settle(self.page).locator("body").inner_text().replace("\u2060", "")
        if move.__name__.startswith("look"):
            assert self.plans == before
        assert FAULT not in shown
        assert not self.page.get_by_test_id("stException").count()
        assert not {"nan", "inf", "nan%"} & set(shown.replace(".", " ").split())


def monthly():
    months = pd.date_range("2019-01-01", periods=60, freq="MS")
    return pd.DataFrame(
        {"month": months, "sales": shop(60)["sales"] + 9 * months.month + months.year}
    )


@pytest.mark.parametrize("start", ["an example", "an upload", "a series"])
def test_the_plan_is_what_the_clicks_asked_for(visit, start, tmp_path):
    if start == "an example":
        page = visit("polynomial")
    else:
        frame = shop() if start == "an upload" else monthly()
        page = upload(visit(reduced_motion="reduce"), "shop.csv", csv(frame))
    walk, faults = Walk(page, random.Random(SEED + start)), []
    while sum("(not there)" not in step for step in walk.trail) < STEPS:
        try:
            walk.step()
        except (AssertionError, NotThereError) as fault:  # a long walk goes on, to find them all
            page.screenshot(path=(picture := tmp_path / f"{len(walk.trail)}.png"))
            faults.append("\n".join([str(fault)[:600], *walk.trail[-8:], page.url, str(picture)]))
            page.reload()
            with suppress(NotThereError):
                settle(page)
    assert not faults, "\n\n".join(faults)
