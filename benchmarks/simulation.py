"""Simulation, against NumPy drawing the same samples and against a loop over SciPy's method of moments."""

import time

import numpy as np
from scipy import stats

import symstat

SHAPE, RATE, N, REPS = 2.5, 1.5, 100, 10_000
SCIPY_REPS = 300
MODELS = {
    "named family": "Gamma(shape=a, rate=b)",
    "typed formula": "f(x) = b^a*x^(a-1)*exp(-b*x)/Gamma(a); x > 0; a > 0; b > 0",
}


def best_times(*jobs, rounds):
    """The least CPU time of each. They take turns, so that a busy machine slows them alike."""
    times = [[] for _ in jobs]
    for _ in range(rounds):
        for job, taken in zip(jobs, times, strict=True):
            start = time.process_time()
            job()
            taken.append(time.process_time() - start)
    return [min(taken) for taken in times]


def draw(reps=REPS):
    return np.random.default_rng(1).gamma(SHAPE, 1 / RATE, (reps, N))


def scipy_loop():
    """Estimates alone: SciPy gives no standard errors or intervals."""
    return [stats.gamma.fit(sample, floc=0, method="MM") for sample in draw(SCIPY_REPS)]


def simulation(model):
    return lambda: symstat.simulate(model, {"a": SHAPE, "b": RATE}, n=N, reps=REPS, seed=1).to_dict()


def main():
    drawing, *ours = best_times(draw, *map(simulation, MODELS.values()), rounds=15)
    looping = best_times(scipy_loop, rounds=2)[0] * REPS / SCIPY_REPS
    print(f"{REPS:,} gamma samples of {N}, in a warm process. SciPy's time is scaled up from {SCIPY_REPS} samples.\n")
    print("| task | time | times NumPy's drawing | SciPy's loop is slower by |\n| --- | ---: | ---: | ---: |")
    print(f"| NumPy, drawing only | {1e3 * drawing:.1f} ms | 1 | |")
    print(f'| loop over `fit(method="MM")` | {looping:.2f} s | {looping / drawing:,.0f} | |')
    for name, taken in zip(MODELS, ours, strict=True):
        print(f"| `simulate`, {name} | {1e3 * taken:.1f} ms | {taken / drawing:.2f} | {looping / taken:,.0f} |")


if __name__ == "__main__":
    main()
