"""Writing a worked solution, against deriving it; and the time for a page of HTML, in Python and from the command.

Usage: python benchmarks/render.py
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time

from derive import CASES, WARM_UP, forget_results

import symstat
from symstat.render.output import render


def timed(function, *arguments, **keywords):
    start = time.process_time()
    result = function(*arguments, **keywords)
    return result, time.process_time() - start


def derived(case):
    derivation = symstat.derive(case["model"], moments=case.get("moments"), targets=case.get("targets", ()))
    derivation.to_dict()
    return derivation


def command(folder, *options):
    """The elapsed time of a new process, whose temporary files go in the folder."""
    arguments = [sys.executable, "-m", "symstat", "derive", "Gamma(shape=a, rate=b)", *options]
    start = time.perf_counter()
    subprocess.run(arguments, cwd=folder, env={**os.environ, "TMPDIR": folder}, capture_output=True, check=True)
    return time.perf_counter() - start


def commands():
    """Without a page, with a first page, and with a second: the best of five each."""
    runs = []
    for _ in range(5):
        with tempfile.TemporaryDirectory() as folder:
            runs.append([command(folder), command(folder, "-o", "first.html"), command(folder, "-o", "second.html")])
    return map(min, zip(*runs, strict=True))


def main():
    cases = [case for case in map(json.loads, CASES.read_text("utf-8").splitlines()) if "error" not in case["expect"]]
    for model in WARM_UP:
        for format in ("latex", "html"):
            symstat.derive(model).render(format)
    deriving, writing, typesetting, pages = [], [], [], []
    for case in cases:
        forget_results()
        derivation, seconds = timed(derived, case)
        deriving.append(seconds)
        working, building = timed(derivation.working)
        typesetting.append(timed(render, working, "latex")[1])
        writing.append(building + typesetting[-1])
        forget_results()
        pages.append(building + timed(render, working, "html")[1])
    ratios = [written / derived for written, derived in zip(writing, deriving, strict=True)]
    median = statistics.median
    print(f"| {len(cases)} models, CPU time | median | all together | goal |\n| --- | --- | --- | --- |")
    print(f"| deriving | {1e3 * median(deriving):.0f} ms | {sum(deriving):.1f} s | |")
    print(f"| building the working and writing LaTeX | {1e3 * median(writing):.0f} ms | {sum(writing):.1f} s | |")
    print(f"| of which wording and typesetting | {1e3 * median(typesetting):.0f} ms | {sum(typesetting):.1f} s | |")
    print(f"| LaTeX / deriving | {median(ratios):.2f} | {sum(writing) / sum(deriving):.2f} | at most 2 |")
    print(f"| a page of HTML | {1e3 * median(pages):.0f} ms | {sum(pages):.1f} s | under 1 s each |")
    alone, first, later = commands()
    print(f"| a command that saves HTML / one that does not | {later / alone:.2f} | | |")
    print(f"| the same, the first time on a machine | {first / alone:.2f} | | |")


if __name__ == "__main__":
    main()
