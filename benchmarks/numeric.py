"""Fitting, against the code that an analyst would write. Run: python benchmarks/numeric.py [--rows 100000000]"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl
from scipy.special import gamma
from statsmodels.sandbox.regression.gmm import GMM

import symstat

GAMMA = "Gamma(shape=a, rate=b)"
WEIBULL = "F(x) = 1 - exp(-(x/s)^k); x > 0; k > 0; s > 0"
PEAK_MEMORY = """
import re, sys, symstat
fit = symstat.fit(sys.argv[1], symstat.read_table(sys.argv[2]))
print(fit.n, re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status", encoding="ascii").read())[1])
"""


class GammaGMM(GMM):
    def momcond(self, params):
        a, b = params
        return np.column_stack([self.endog - a / b, self.endog**2 - a * (a + 1) / b**2])


class WeibullGMM(GMM):
    def momcond(self, params):
        k, s = params
        return np.column_stack([self.endog - s * gamma(1 + 1 / k), self.endog**2 - s**2 * gamma(1 + 2 / k)])


def by_gmm(kind: type[GMM], x: np.ndarray, start: list[float]) -> np.ndarray:
    return kind(x, x, None, k_moms=2, k_params=2).fit(np.array(start), optim_args={"disp": 0}).bse


def compare(task: str, peer: str, ours: Callable[[], object], theirs: Callable[[], object], target: int) -> None:
    """The best of several turns each, taken alternately."""
    best = [np.inf, np.inf]
    for _ in range(15):
        for side, run in enumerate((ours, theirs)):
            for _ in range(3):
                start = time.perf_counter()
                run()
                best[side] = min(best[side], time.perf_counter() - start)
    print(f"| {task} | {best[0] * 1e3:.2f} ms | {peer} | {best[1] * 1e3:.2f} ms | {best[1] / best[0]:.1f} | {target} |")


def memory(rows: int, generator: np.random.Generator) -> None:
    block = "".join(f"{value:.4f}\n" for value in generator.gamma(3, 2, 10**6)).encode()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "large.csv"
        with path.open("wb") as file:
            file.writelines([b"x\n", *[block] * (rows // 10**6)])
        start = time.perf_counter()
        output = subprocess.run([sys.executable, "-c", PEAK_MEMORY, GAMMA, path], capture_output=True, check=True)
    n, kilobytes = map(int, output.stdout.split())
    print(f"\nA CSV of {n:,} rows: {time.perf_counter() - start:.0f} s, at most {kilobytes / 1e3:.0f} MB (target 500).")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10**8, help="of the CSV file, or 0 for none (needs Linux)")
    rows, generator = parser.parse_args().rows, np.random.default_rng(1)
    print("| task | symstat | peer | its time | ratio | target |\n| --- | --- | --- | --- | --- | --- |")
    x = generator.gamma(3, 2, 10**7)
    compare("gamma, 1e7 values", "`x.mean(), x.var()`", lambda: symstat.fit(GAMMA, x), lambda: (x.mean(), x.var()), 2)
    values, labels = x[: 10**6], generator.integers(0, 10_000, 10**6)
    frame = pl.DataFrame({"x": values, "label": labels})
    compare(
        "gamma, 10,000 groups in 1e6 rows",
        "Polars mean and variance",
        lambda: symstat.fit(GAMMA, values, by=labels),
        lambda: frame.group_by("label").agg(mean=pl.col("x").mean(), variance=pl.col("x").var()),
        2,
    )
    few, lives = x[:100], 3 * generator.weibull(2, 100)
    for task, model, data, kind, start, target in (
        ("gamma, 100 values", GAMMA, few, GammaGMM, [2.0, 0.4], 20),
        ("Weibull, 100 values", WEIBULL, lives, WeibullGMM, [1.5, 2.5], 5),
    ):
        compare(
            task,
            "statsmodels GMM",
            lambda model=model, data=data: symstat.fit(model, data),
            lambda kind=kind, data=data, start=start: by_gmm(kind, data, start),
            target,
        )
    if rows:
        memory(rows, generator)


if __name__ == "__main__":
    main()
