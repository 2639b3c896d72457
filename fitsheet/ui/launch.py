"""The `fitsheet` command: `streamlit run` on the packaged app, with every flag passed on."""

import sys
from pathlib import Path

from streamlit.web import cli


def main() -> None:
    package = Path(__file__).parents[1]
    checkout = package.parent  # an editable install runs the checkout's own scripts
    home = checkout if (checkout / "pages" / "overfitting.py").exists() else package / "site"
    cli.main(["run", str(home / "app.py"), *sys.argv[1:]], prog_name="fitsheet")
