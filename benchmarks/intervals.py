"""How often the recommended 95% interval holds the true value, for models with two unknowns, by simulation."""

import symstat

SIZES = (10, 30, 100)
REPS = 100_000
MODELS = [
    ("Normal(mean=mu, sd=sigma)", [{"mu": 0, "sigma": 1}]),
    ("Gamma(shape=a, rate=b)", [{"a": shape, "b": 1} for shape in (0.5, 2, 10)]),
    ("Lognormal(meanlog=mu, sdlog=sigma)", [{"mu": 0, "sigma": sigma} for sigma in (0.25, 0.5, 1)]),
]

print(f"| model | true values | {' | '.join(f'n = {n}' for n in SIZES)} |\n{'| --- ' * (2 + len(SIZES))}|")
for model, truths in MODELS:
    for truth in truths:
        runs = symstat.simulate(model, truth, n=SIZES, reps=REPS, seed=1).to_dict()["runs"]
        cells = (", ".join(f"{run['estimates'][name]['coverage']['interval']:.1%}" for name in truth) for run in runs)
        values = ", ".join(f"{name} = {value}" for name, value in truth.items())
        print(f"| `{model}` | {values} | {' | '.join(cells)} |")
