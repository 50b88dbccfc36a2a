import os
import re
import shutil
import subprocess

import pytest


@pytest.fixture(scope="session")
def program():
    """Finds a program. Without it a test skips on a user's machine, and fails in CI."""

    def find(name):
        if path := shutil.which(name):
            return path
        if os.environ.get("CI", "").lower() == "true":
            pytest.fail(f"{name} must be installed in CI")
        pytest.skip(f"{name} is not installed")

    return find


@pytest.fixture
def pdflatex(program):
    """Compiles a file, and gives TeX's complaints of anything that runs past the margin or cannot be printed."""
    path = program("pdflatex")

    def compile_file(source):
        command = [path, "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", source.name]
        result = subprocess.run(command, cwd=source.parent, capture_output=True, timeout=300)
        log = source.with_suffix(".log").read_text(encoding="utf-8", errors="replace")
        assert result.returncode == 0, log[-2000:]
        return re.findall(r"Overfull \\hbox \((?![01]\.).*\n.*|Overfull \\vbox.*|Missing character.*", log)

    return compile_file
