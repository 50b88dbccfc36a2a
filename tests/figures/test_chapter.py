"""The chapter has the reference figures, is fresh, and quotes code that runs; and so does the notebook."""

import re
import runpy
from pathlib import Path

import matplotlib
import nbformat
import pytest
from nbclient import NotebookClient

ROOT = Path(__file__).parents[2]
SAVED = ROOT / "generated" / "chapter" / "chapter.md"

# As recomputed for the lecture chapter that the document follows.
TREES = ["0.3243", "0.054", "(0.288, 0.361)", "(0.218, 0.431)", "0.3434", "0.037", "(0.319, 0.368)", "(0.271, 0.416)"]
HOSPITALS = ["0.095", "0.158", "(0.714, 1.086)", "0.0105", "(0.499, 0.901)"]
OTHERS = ["0.001639", "0.001628", "0.683", "0.954", "0.997", "1.960", "0.75"]


def test_the_document_is_fresh(tmp_path):
    page = runpy.run_path(str(ROOT / "examples" / "chapter.py"))["chapter"]()
    fresh = page.save(tmp_path / "chapter.md").read_text(encoding="utf-8")
    assert fresh == SAVED.read_text(encoding="utf-8"), "run: python examples/chapter.py"
    assert {path.name for path in tmp_path.iterdir()} == {path.name for path in SAVED.parent.iterdir()} - {
        "chapter.pdf"
    }


@pytest.mark.parametrize("number", TREES + HOSPITALS + OTHERS)
def test_each_number_is_there_and_was_not_typed(number):
    assert number in SAVED.read_text(encoding="utf-8")
    assert number not in (ROOT / "examples" / "chapter.py").read_text(encoding="utf-8")


def test_the_quoted_code_runs_in_order():
    matplotlib.use("agg")
    names = {}
    for block in re.findall(r"^```\w*\n(.*?)^```$", SAVED.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL):
        exec(block, names)
    assert names["fitted"].estimates["theta"].estimate == pytest.approx(57 / 166)


def test_the_notebook_runs():
    notebook = nbformat.read(ROOT / "examples" / "tour.ipynb", as_version=4)
    NotebookClient(notebook, timeout=120).execute()
    outputs = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("0.3434" in output.get("text/markdown", "") for output in outputs)
    assert sum("image/png" in output for output in outputs) == 4
