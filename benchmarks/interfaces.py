"""Each verb through Python (warm), the command (cold) and the page, at a usual size and at ten times that."""

import subprocess
import sys
import tempfile
import time
from contextlib import chdir
from itertools import count
from pathlib import Path

import numpy as np
from page import post, serving

import symstat

SHEET = Path(__file__).resolve().parents[1] / "examples" / "sheet.toml"
COMMAND = [sys.executable, "-m", "symstat"]
# Each run gets a number of its own, so that nothing is answered from a cache.
NUMBERS = count(2)


def derive(size, k):
    """table entries"""
    rows = (f"p({k + i}) = {'theta' if i % 2 else '(1-theta)'}/{size // 2}" for i in range(size))
    model = "; ".join([*rows, "0 < theta < 1"])
    return (
        lambda: symstat.derive(model).render("html"),
        ["derive", model, "-o", "out.html"],
        ("solve", {"model": model}),
    )


def check(size, k):
    """lines"""
    model, working = (
        f"Gamma(shape={k}, rate=b)",
        "\n".join(f"Var({i}*Xbar) = {i * i * k}/(n*b^2)" for i in range(1, size + 1)),
    )
    Path("working.txt").write_text(working, encoding="utf-8")
    fields = {"model": model, "working": working}
    return (
        lambda: str(symstat.check(working, model=model)),
        ["check", "working.txt", "--model", model],
        ("check", fields),
    )


def _fit(values, groups, k):
    model, data = f"Gamma(shape={k}, rate=b)", np.random.default_rng(k).gamma(k, size=values).round(4) + 0.01
    labels = np.arange(values) % (groups or 1)
    text = "x,g\n" + "\n".join(f"{value:.4f},{label}" for value, label in zip(data, labels, strict=True))
    Path("data.csv").write_text(text, encoding="utf-8")
    options = {"column": "x"} | ({"by": "g"} if groups else {})
    flags = [word for name, value in options.items() for word in (f"--{name}", value)]
    return (
        lambda: str(symstat.fit(model, data, by=labels if groups else None)),
        ["fit", model, "data.csv", *flags],
        ("fit", {"model": model, "data": text} | options),
    )


def fit(size, k):
    """rows"""
    return _fit(size, None, k)


def grouped_fit(size, k):
    """groups"""
    return _fit(30 * size, size, k)


def properties(size, k):
    """terms"""
    model, statistic = f"Gamma(shape={k}, rate=b)", " + ".join(f"{i}*X_{i}" for i in range(1, size + 1))
    return lambda: str(symstat.properties(model, statistic)), ["properties", model, statistic], None


def simulate(size, k):
    """samples"""
    model, flags = f"Gamma(shape={k}, rate=b)", ["--true", "b=2", "--n", "100", "--reps", str(size), "--seed", "1"]
    return lambda: str(symstat.simulate(model, {"b": 2}, n=100, reps=size, seed=1)), ["simulate", model, *flags], None


def export(size, k):
    """targets"""
    model, targets = f"Gamma(shape={k}, rate=b)", [f"b^{i}" for i in range(2, size + 2)]
    flags = [word for target in targets for word in ("--target", target)]
    return lambda: symstat.export(model, targets=targets), ["export", model, *flags, "-o", "estimator.py"], None


def sheet(size, k):
    """variants"""
    flags = ["--variants", str(size), "--seed", str(k), "-o", f"command-{k}"]
    return lambda: symstat.sheet(SHEET, variants=size, seed=k).save(f"python-{k}"), ["sheet", str(SHEET), *flags], None


JOBS = {derive: 6, check: 10, fit: 10_000, grouped_fit: 5, properties: 3, simulate: 10_000, export: 1, sheet: 3}


def timed(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def times(job, size, port):
    call, arguments, request = job(size, next(NUMBERS))
    found = [timed(call), timed(lambda: subprocess.run([*COMMAND, *arguments], check=True, capture_output=True))]
    if request:
        seconds, outcome = post(port, *request)
        assert outcome == "answered", outcome
        found.append(seconds)
    return found


def measure(port):
    print("| job | size | Python | command | page |\n| --- | --- | --- | --- | --- |")
    for job, size in JOBS.items():
        times(job, size, port)
        cells = [
            f"{usual:.2f} s, {large:.2f} s"
            for usual, large in zip(*(times(job, each, port) for each in (size, 10 * size)), strict=True)
        ]
        name = job.__name__.replace("_", " ")
        print(f"| {name} | {size:,} and {10 * size:,} {job.__doc__} | {' | '.join([*cells, ''][:3])} |", flush=True)


def main():
    with tempfile.TemporaryDirectory() as folder, chdir(folder), serving() as port:
        measure(port)


if __name__ == "__main__":
    main()
