"""Rules that the source keeps to."""

import ast
from pathlib import Path

from importlinter.cli import lint_imports

ROOT = Path(__file__).parents[2]
RUNS_TEXT = {"eval", "sympify", "parse_expr", "parse_latex", "lambdify"}


def test_imports_run_one_way():
    assert lint_imports(config_filename=str(ROOT / "pyproject.toml"), no_cache=True) == 0


def test_nothing_that_runs_text_is_used():
    trees = (ast.parse(path.read_text(encoding="utf-8")) for path in (ROOT / "symstat").rglob("*.py"))
    names = {getattr(node, "id", getattr(node, "attr", None)) for tree in trees for node in ast.walk(tree)}
    assert names & RUNS_TEXT == set()
