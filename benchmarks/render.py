"""Writing a worked solution, against deriving it; and the time for a page of HTML.

Usage: python benchmarks/render.py
"""

import json
import statistics
import time

from derive import CASES, WARM_UP, forget_results

import symstat
from symstat.render.fonts import font_face
from symstat.render.output import render


def timed(function, *arguments, **keywords):
    start = time.process_time()
    result = function(*arguments, **keywords)
    return result, time.process_time() - start


def derived(case):
    derivation = symstat.derive(case["model"], moments=case.get("moments"), targets=case.get("targets", ()))
    derivation.to_dict()
    return derivation


def main():
    cases = [case for case in map(json.loads, CASES.read_text("utf-8").splitlines()) if "error" not in case["expect"]]
    for model in WARM_UP:
        symstat.derive(model).render("latex")
    _, font = timed(font_face)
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
    print(f"| the first page also embeds the font | {1e3 * font:.0f} ms | | |")


if __name__ == "__main__":
    main()
