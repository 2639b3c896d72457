"""The `streamlit` command, which also writes how many uploaded tables it holds to COUNT_FILE."""

import gc
import os
import threading
import time
from pathlib import Path

from streamlit.web import cli

from fitsheet import Table


def keep_count(path):
    while True:
        held = sum(type(item) is Table and item.name == "mine.csv" for item in gc.get_objects())
        path.write_text(str(held))
        time.sleep(0.3)


if __name__ == "__main__":
    path = Path(os.environ["COUNT_FILE"])
    threading.Thread(target=keep_count, args=(path,), daemon=True).start()
    cli.main(prog_name="streamlit")
