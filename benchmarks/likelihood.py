"""Maximum-likelihood fits with standard errors, against SciPy's without. Run: python benchmarks/likelihood.py"""

import time
import timeit

import numpy as np
from scipy import stats

import symstat

SIZE = 100_000


def main() -> None:
    generator = np.random.default_rng(1)
    lives, waits = 3 * generator.weibull(1.7, SIZE), generator.gamma(3, 2, SIZE)
    errors = generator.standard_cauchy(SIZE)
    gamma = "Gamma(shape=a, rate=b)"
    rows = [
        ("Weibull(shape=k, scale=s)", lives, "`weibull_min.fit(x, floc=0)`", stats.weibull_min.fit, {"floc": 0}, "10"),
        (gamma, waits, "`np.log(x).sum()`", lambda x: np.log(x).sum(), {}, "0.25"),
        (gamma, waits, "`gamma.fit(x, floc=0)`", stats.gamma.fit, {"floc": 0}, ""),
        ("Cauchy(mu, s)", errors, "`cauchy.fit(x)`", stats.cauchy.fit, {}, ""),
    ]
    print("| task | symstat | peer | its time | ratio | target |\n| --- | --- | --- | --- | --- | --- |")
    for model, data, name, peer, options, target in rows:
        ours = seconds(lambda model=model, data=data: symstat.fit(model, data, method="likelihood"))
        theirs = seconds(lambda peer=peer, data=data, options=options: peer(data, **options))
        task = f"{model.partition('(')[0]} by likelihood, 1e5 values"
        print(f"| {task} | {1e3 * ours:.3g} ms | {name} | {1e3 * theirs:.3g} ms | {theirs / ours:.3g} | {target} |")


def seconds(task) -> float:
    """The least processor time of several runs, after one in which the model is derived."""
    timer = timeit.Timer(task, timer=time.process_time)
    task()
    return min(timer.repeat(int(np.clip(1 / max(timer.timeit(1), 1e-4), 3, 200)), 1))


if __name__ == "__main__":
    main()
