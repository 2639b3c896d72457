"""The page promises that an upload is dropped once its visitor has gone."""

import sys
import time

from benchmarks import driver
from benchmarks.reading import as_csv
from benchmarks.training import curve

COMMAND = (sys.executable, str(driver.ROOT / "tests/browser/counting_server.py"), "run", "app.py")


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.1)
    return True


def test_the_first_and_the_last_visitors_uploads_are_dropped_as_is_one_that_is_forgotten(
    visit, tmp_path
):
    count = tmp_path / "count"
    settings = {"COUNT_FILE": str(count), "PYTHONPATH": str(driver.ROOT)}
    with driver.serve(
        "--server.disconnectedSessionTTL=3", command=COMMAND, environment=settings
    ) as server:
        for title in ("Linear", "Predict"):
            page = driver.upload(visit(base=server.url), "mine.csv", as_csv(curve(200, 2)))
            driver.go(page, title)
            assert eventually(lambda: count.read_text() == "1")
            page.context.close()
            assert eventually(lambda: count.read_text() == "0")
        page = driver.upload(visit(base=server.url), "mine.csv", as_csv(curve(200, 2)))
        driver.go(driver.click(page, "Columns", "tab"), "Linear")
        driver.click(driver.click(page, "Start afresh"), "Forget it all")
        assert eventually(lambda: count.read_text() == "0")
