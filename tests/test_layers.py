"""Imports run one way, mlcore stands alone, and only the pages' own layer knows Streamlit."""

import ast
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
LAYERS = "tables examples data model evaluate advise teach forecast present analysis export ui"
RANKS = {layer: rank for rank, layer in enumerate(LAYERS.split(), 1)}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module.split(".")


def test_mlcore_imports_numpy_and_nothing_else():
    used = {name[0] for path in (ROOT / "mlcore").glob("*.py") for name in imports(path)}
    assert used - sys.stdlib_module_names == {"numpy", "mlcore"}


def test_a_layer_imports_only_those_below_it():
    for layer, rank in RANKS.items():
        for path in (ROOT / "fitsheet" / layer).rglob("*.py"):
            for name in imports(path):
                assert name[0] != "streamlit" or layer == "ui", path
                if name[0] == "fitsheet" and name[1] != layer:
                    assert RANKS.get(name[1], 0) < rank, f"{path} imports {'.'.join(name)}"
