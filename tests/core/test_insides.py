"""These fail when a library changes what `core/insides.py` leans on, or when other code starts to lean too."""

import ast
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import fsocore
from fsocore.core.insides import monthly_rain_mm

SOURCES = {path: ast.parse(path.read_text("utf-8")) for path in Path(fsocore.__file__).parent.rglob("*.py")}
# Public in spite of their names.
DOCUMENTED = {"_asdict", "_replace", "_fields", "_make", "_exit"}
CIRCLE = """
from fsocore.core.insides import collect_less_often
class Circle:
    def __del__(self, write=__import__("os").write):
        write(1, b"collected")
circle = Circle()
circle.itself = circle
"""


def test_the_exit_skips_a_collection_that_python_would_make():
    plain, skipping = (
        subprocess.check_output([sys.executable, "-c", CIRCLE + call]) for call in ("", "collect_less_often()")
    )
    assert (plain, skipping) == (b"collected", b"")


def test_itur_still_has_its_monthly_maps():
    mumbai_mm = np.ravel(monthly_rain_mm(np.array([19.1]), np.array([72.9])))
    # Its monsoon brings about 2.3 m, most of all in July.
    assert mumbai_mm.argmax() == 6 and mumbai_mm.sum() == pytest.approx(2300, rel=0.2)


def test_no_other_module_reaches_for_a_private_name():
    reached = {
        (path.name, node.attr)
        for path, tree in SOURCES.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.Attribute) and node.attr[0] == "_" and node.attr[-1] != "_"
        if node.attr not in DOCUMENTED and f"self.{node.attr}" not in path.read_text("utf-8")
    }
    assert {name for name, _ in reached} == {"insides.py"}, reached


def test_each_class_name_has_one_meaning():
    names = Counter(node.name for tree in SOURCES.values() for node in tree.body if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []
