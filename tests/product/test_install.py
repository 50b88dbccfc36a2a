"""The built package, away from the checkout."""

import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_wheel_holds_every_file_and_writes_latex_without_the_checkout(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    for folder in ("symstat", "templates"):
        shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for file in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / file, source)
    needed = {path.relative_to(source / "symstat") for path in (source / "symstat").rglob("*.*")}
    needed |= {path.relative_to(source) for path in (source / "templates").rglob("*.*")}

    install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-build-isolation", "--no-compile"]
    subprocess.run([*install, "--target", site, source], check=True, capture_output=True)
    assert needed - {path.relative_to(site / "symstat") for path in (site / "symstat").rglob("*.*")} == set()

    script = "import symstat, symstat.templates as t; print(t.__file__); symstat.derive('Poisson(theta)').save('s.tex')"
    done = subprocess.run([sys.executable, "-c", script], cwd=site, check=True, capture_output=True, text=True)
    assert Path(done.stdout.strip()).resolve().is_relative_to(site.resolve())
    assert r"\end{document}" in (site / "s.tex").read_text(encoding="utf-8")
