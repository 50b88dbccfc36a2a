"""Rules that the source keeps to."""

import ast
import re
from pathlib import Path

from importlinter.cli import lint_imports

from symstat import limits

ROOT = Path(__file__).parents[2]
RUNS_TEXT = {"eval", "sympify", "parse_expr", "parse_latex", "lambdify"}


def test_imports_run_one_way():
    assert lint_imports(config_filename=str(ROOT / "pyproject.toml"), no_cache=True) == 0


def test_nothing_that_runs_text_is_used():
    trees = (ast.parse(path.read_text(encoding="utf-8")) for path in (ROOT / "symstat").rglob("*.py"))
    calls = [node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Call)]
    # With strict=True, sympify takes Python's numbers and refuses text.
    lax = [call for call in calls if not ast.unparse(call).endswith("strict=True)")]
    assert {ast.unparse(call.func).rpartition(".")[2] for call in lax} & RUNS_TEXT == set()


def test_the_manual_states_every_limit():
    rows = re.findall(
        r"^\| `(\w+)` \| ([\d,]+) \|", (ROOT / "docs" / "limits.md").read_text(encoding="utf-8"), re.MULTILINE
    )
    stated = {name: float(value.replace(",", "")) for name, value in rows}
    assert stated == {name: value for name, value in vars(limits).items() if name.isupper()}
