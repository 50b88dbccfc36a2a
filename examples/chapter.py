"""A first course in parametric inference, written with symstat's public interface: `python examples/chapter.py`.

Every formula, number and figure in the document is computed here, and the code that it quotes is the code that ran.
"""

import inspect
import math
import shutil
import textwrap
from pathlib import Path
from statistics import NormalDist

import sympy

import symstat

EXAMPLES = Path(__file__).resolve().parent
FOLDER = EXAMPLES.parent / "generated" / "chapter"

TREES = "p(x) = theta^x*(1-theta); x = 0,1,...; 0 < theta < 1"
TRIAL = "Bernoulli(theta)"
SIZES = [10, 20, 50, 100, 1000, 5000, 10000]


def read_counts(name):
    return symstat.read_table(EXAMPLES / name, counts="count").to_arrays()


lengths, partial = read_counts("trees-partial.csv")
_, full = read_counts("trees.csv")


def body_of(function):
    return textwrap.dedent("".join(inspect.getsourcelines(function)[0][1:])).rstrip()


def run(page, function):
    """Quote the function in the document, as an assignment to its name, and give its result."""
    page.code(body_of(function).replace("return ", f"{function.__name__} = "))
    return function()


def pair(interval, places=3):
    return f"({interval[0]:.{places}f}, {interval[1]:.{places}f})"


def upper_quantile(tail):
    return NormalDist().inv_cdf(1 - tail)


def workflow(page):
    page.heading("1. From data to a prediction")
    page.text(
        "A disease spreads through a plantation. A surveyor walks along the rows and records how many diseased trees "
        "stand together in each run. Part of the survey came in first, and the rest later."
    )
    rows = [("partial data", partial), ("full data", full)]
    page.table(
        ["run length", *(f"{length:.0f}" for length in lengths), "$n$"],
        [[name, *(int(count) for count in counts), int(counts.sum())] for name, counts in rows],
    )
    page.text("Any question about such data is answered in four steps, and this chapter takes them in turn.")
    page.bullets(
        [
            "Choose a model: a family of distributions with an unknown parameter.",
            "Estimate the parameter, and say how far off the estimate may be.",
            "Assess the fit, by setting what the model expects beside what was seen.",
            "Predict what has not been seen.",
        ]
    )
    page.text(
        r"Suppose that each tree is diseased with probability $\theta$, whatever its neighbours are. A run of length "
        "$x$ is then $x$ diseased trees and one healthy one. We declare that model as it is written on paper."
    )
    columns = {"lengths": lengths, "partial": partial, "full": full}
    assignments = [f"{name} = {column.astype(int).tolist()}" for name, column in columns.items()]
    page.code("\n".join(["import symstat", *assignments, f'TREES = "{TREES}"']))
    page.add(symstat.Model(TREES), summary=True)
    page.text(
        r"Which $\theta$? We can try a few against the partial data. A small value leaves too little probability for "
        "long runs and a large one too much. We need a rule that picks a value, and a measure of its precision."
    )

    def trials(ax):
        values = {"theta": [0.1, 0.3, 0.5]}
        symstat.plot_model(TREES, values, lengths, counts=partial, ax=ax)

    page.code(body_of(trials).replace(", ax=ax", ""))
    page.figure(
        lambda figure: trials(figure.add_subplot()),
        r"The mass function at three trial values of $\theta$, against the partial data.",
        (5.0, 2.7),
    )


def sample_mean(page):
    page.heading("2. The sample mean")
    page.text(
        r"The mean $\bar X$ of a sample changes "
        "from one sample to the next, so it has a mean and a variance of its own. Start with two observations."
    )

    def of_two():
        return symstat.properties("any", "(X_1 + X_2)/2", n=2)

    page.add(run(page, of_two), title="")
    page.text("The same argument serves for any $n$.")

    def of_many():
        return symstat.properties("any", "Xbar", target="mu")

    page.add(run(page, of_many), title="")


def proportion(page):
    page.heading("3. A proportion is a mean")
    count = symstat.properties("Bernoulli(theta)", "sum(X_i)")
    share = symstat.properties("Bernoulli(theta)", "sum(X_i)/n", target="theta")
    page.text(
        r"Score each of $n$ trials 1 for a success, which has probability $\theta$, and 0 for a failure. The number of "
        r"successes $Y$ is the sum of the scores, so $Y \sim \operatorname{Binomial}(n, \theta)$, and the proportion "
        "$Y/n$ is their mean. Section 2 then gives:"
    )
    page.table(
        ["", "mean", "variance"],
        [["$Y$", count.expectation, count.variance], ["$Y/n$", share.expectation, share.variance]],
    )

    def scores():
        return symstat.fit("Bernoulli(theta)", [0, 1, 1, 0, 1])

    def survey():
        return symstat.fit("Bernoulli(theta)", [1, 0], counts=[75, 25])

    page.text(r"So $Y/n$ estimates $\theta$ with bias ", share.bias, ", and its variance shrinks as $n$ grows.")
    small = run(page, scores).estimates["theta"]
    page.text(f"The sample 0, 1, 1, 0, 1 has the mean {small.estimate:.1f}, which is also its proportion of ones.")
    large = run(page, survey).estimates["theta"]
    page.text(
        f"If 75 of 100 people in a survey agree, the estimate is {large.estimate:.2f}. Another 100 people would give "
        f"another answer: putting the estimate into the variance gives {large.se**2:.6f}, a standard deviation of "
        f"{large.se:.3f}."
    )


def moments(page):
    page.heading("4. The method of moments")
    page.text(
        r"The $k$th population moment $\mu_k = \E[X^k]$ depends on the parameters. The $k$th sample moment "
        r"$m_k = \frac{1}{n} \sum X_i^k$ is a sample mean, so by Section 2 it is near $\mu_k$. The method of moments "
        "sets the two equal, with as many equations as there are unknowns, and solves them."
        "\n\n"
        "The solution is an estimator: a formula in the sample, and so a random variable, written with capitals. "
        "Putting the observed values into it gives an estimate, which is a number. Here are three classic models."
    )
    page.code('symstat.derive("Poisson(theta)")')
    rows = []
    for model in ("Poisson(theta)", "Exponential(theta)", "Normal(mu, sigma^2)"):
        derived = symstat.derive(model)
        names = [name for name in derived.estimates if name != "sigma"]
        for k, (moment, name) in enumerate(zip(derived.moments, names, strict=True), 1):
            estimate = derived.estimates[name]
            population = sympy.Eq(sympy.Symbol(f"mu_{k}"), moment.value)
            rows.append([model if k == 1 else "", population, estimate.target.shown, estimate.estimator])
    page.table(["model", "population moment", "unknown", "its estimator"], rows)
    spreads = [
        symstat.properties("Normal(mu, sigma^2)", statistic, target="sigma^2")
        for statistic in ("m2 - Xbar^2 - sum((X_i - Xbar)^2)/n", "sum((X_i - Xbar)^2)/n")
    ]
    page.text(
        r"Here $m_1 = \bar X$. The estimator of the normal variance is more familiar in another form. Expanding the "
        r"square gives $\sum (X_i - \bar X)^2 = \sum X_i^2 - 2 \bar X \sum X_i + n \bar X^2$, and "
        r"$\sum X_i = n \bar X$, so"
    )
    page.formula(r"$m_2 - \bar X^2 = \frac{1}{n} \sum (X_i - \bar X)^2$")
    page.text(
        "(The difference of the two sides has mean ",
        spreads[0].expectation,
        " and variance ",
        spreads[0].variance,
        ", which confirms it.) The divisor is $n$, not $n - 1$, which leaves a small bias of ",
        spreads[1].bias,
        ".",
    )


def standard_errors(page):
    page.heading("5. Standard errors")
    page.text(
        r"An estimator's standard error is its standard deviation. For a sample mean that is $\sigma/\sqrt{n}$. Since "
        r"$\sigma$ usually depends on the unknown parameter, we plug in the estimate. For the Poisson model and for a "
        "proportion, where the estimator is the sample mean itself:"
    )
    rows = []
    for model in ("Poisson(theta)", "Bernoulli(theta)"):
        derived = symstat.derive(model)
        variance = derived.estimates["theta"].n_variance
        rows.append([model, variance, sympy.sqrt(variance / derived.model.sample_size)])
    page.table(["model", r"$\sigma^2$", r"standard error, at $\theta = \hat\theta$"], rows)


def delta_method(page):
    page.heading("6. The delta method")
    exact = symstat.properties("Exponential(theta)", "1/Xbar", target="theta")
    mean = symstat.properties("Exponential(theta)", "Xbar")
    page.text(
        r"The exponential model's estimator is $1/\bar X$. It is tempting to say that $\Var[1/\bar X]$ is "
        r"$1/\Var[\bar X]$, but variance splits only over sums of independent terms and constant factors. That guess "
        r"is ",
        1 / mean.variance,
        ", which grows with $n$, when more data must give more precision. The truth, for $n > 2$, is ",
        exact.variance,
        ". symstat can mark such a line for us:",
    )

    def marked():
        line = "Var(1/Xbar) = 1/Var(Xbar)"
        return symstat.check(line, model="Exponential(theta)")

    page.add(run(page, marked), summary=True)
    page.text(
        "Exact variances like that one are rare, so we want an approximation that always works. "
        r"For large $n$, $\bar X$ stays close to $\mu$, and over a short stretch a smooth function $g$ is nearly a "
        r"straight line. Taylor's theorem gives the line, $g(\bar X) \approx g(\mu) + g'(\mu)(\bar X - \mu)$, and a "
        "straight line multiplies a standard deviation by the size of its slope:",
    )
    page.formula(r"$\SE[g(\bar X)] \approx |g'(\mu)| \frac{\sigma}{\sqrt{n}}$")
    page.text("Here is the whole derivation for the exponential model.")

    def derivation():
        return symstat.derive("Exponential(theta)")

    page.add(run(page, derivation), title="")


def repeated_sampling(page):
    page.heading("7. What a standard error means")
    page.text(
        r"In real life there is one sample. In a simulation we choose $\theta$ ourselves, and can draw as many as we "
        "like. Each histogram below holds 1,000 estimates of a proportion."
    )
    page.code(f'TRIAL = "{TRIAL}"\nSIZES = {SIZES}')

    def even():
        truth = {"theta": 0.5}
        return symstat.simulate(TRIAL, truth, n=SIZES, reps=1000, seed=1)

    def uneven():
        truth = {"theta": 0.8}
        return symstat.simulate(TRIAL, truth, n=SIZES, reps=1000, seed=2)

    for simulation in (even, uneven):
        study = run(page, simulation)
        page.add(study.figure())
        found = [each.estimates["theta"] for each in study.runs]
        rows = {"mean": [b.mean for b in found], "SD": [b.sd for b in found], "SE": [b.se for b in found]}
        page.table(["$n$", *SIZES], [[name, *(f"{number:.4f}" for number in row)] for name, row in rows.items()])
    page.text(
        r"Three things show. The estimates centre on the true value: there is no bias. Their standard deviation (SD) "
        r"matches the standard error (SE), and a hundred times the data gives a tenth of the spread, so the estimator "
        r"converges. And the shape, lopsided for $\theta = 0.8$ and small $n$, becomes normal. That is the central "
        r"limit theorem: whatever the model, if its variance is finite, $(\bar X - \mu)/(\sigma/\sqrt{n})$ is nearly "
        "standard normal for large $n$."
    )


def intervals(page):
    page.heading("8. Confidence intervals")
    areas = [f"{2 * NormalDist().cdf(k) - 1:.3f}" for k in (1, 2, 3)]
    page.text(
        "A normal variable lies within one, two and three standard deviations of its mean with probabilities "
        f"{areas[0]}, {areas[1]} and {areas[2]}. To start from the probability instead, write $z(p)$ for the upper "
        "quantile: the value that a standard normal variable exceeds with probability $p$."
    )
    page.figure(lambda figure: symstat.plot_normal_areas(ax=figure.add_subplot()), "Normal areas.", (4.6, 2.5))
    levels = (0.5, 0.9, 0.95, 0.99)
    page.table(
        ["central probability", *(f"{level:.0%}" for level in levels)],
        [
            ["tail $p$", *(f"{(1 - level) / 2:.3f}" for level in levels)],
            ["$z(p)$", *(f"{upper_quantile((1 - level) / 2):.3f}" for level in levels)],
        ],
    )
    z = f"{upper_quantile(0.025):.2f}"
    page.text(
        rf"Take normal data with a known $\sigma$. Then $\bar X$ is exactly normal, and lies within "
        rf"${z} \sigma/\sqrt{{n}}$ "
        rf"of $\mu$ in 95% of samples. In just those samples, the interval $\bar X \pm {z} \sigma/\sqrt{{n}}$ holds "
        rf"$\mu$. "
        "With four made-up measurements:"
    )

    def known():
        data = [9.1, 12.4, 10.8, 8.5]
        return symstat.fit("Normal(mu, sigma^2); sigma = 2", data)

    mu = run(page, known).estimates["mu"]
    page.text(
        rf"This gives ${mu.estimate:.1f} \pm {z} \times {mu.se:.1f}$, or {pair(mu.wald, 2)}. For other models the "
        "central limit theorem and the delta method make the estimator nearly normal, which leads to the Wald interval"
    )
    page.formula(r"$\text{estimate} \pm z \times \text{standard error}$")
    page.text(
        r"The 95% describes the method, not any one interval. The parameter is fixed; it is the interval that moves "
        "from sample to sample, and its coverage is the share of samples in which it holds the true value."
    )

    def study():
        truth = {"theta": 0.8}
        return symstat.simulate(TRIAL, truth, n=[10, 100, 1000], seed=3)

    study = run(page, study)
    page.add(study.intervals_figure(n=100, wald=True))
    page.table(
        ["$n$", "coverage of the Wald interval", "of the recommended interval"],
        [[each.n, *(f"{share:.1%}" for share in each.estimates["theta"].coverage.values())] for each in study.runs],
    )
    page.text(
        f"Over {study.reps:,} samples, the Wald interval falls well short of 95% when $n$ is small. So symstat also "
        r"reports a recommended interval: the values of $\theta$ that put the sample mean within $z$ of their own "
        "standard errors. It never leaves the parameter's range."
    )


def trees(page):
    page.heading("9. The diseased trees")
    page.text("We can now finish what we began. This is the worked solution for the full data.")

    def fitted():
        targets = ["P(X >= 6)"]
        return symstat.fit(TREES, lengths, counts=full, targets=targets)

    fitted = run(page, fitted)
    page.add(fitted, title="")
    rows = []
    for name, counts in (("partial data", partial), ("full data", full)):
        half, most = (symstat.fit(TREES, lengths, counts=counts, level=level) for level in (0.5, 0.95))
        theta = most.estimates["theta"]
        ends = pair(half.estimates["theta"].wald), pair(theta.wald)
        rows.append([name, most.n, f"{theta.estimate:.4f}", f"{theta.se:.3f}", *ends])
    page.text("More data narrow the intervals, and more confidence widens them:")
    page.table(["", "$n$", "estimate", "SE", "50% Wald", "95% Wald"], rows)
    page.text("Before trusting the prediction, we should see whether the model fits.")

    def assessment():
        return fitted.assess(seed=1)

    page.add(run(page, assessment))
    theta, tail = fitted.estimates["theta"].estimate, fitted.estimates["P(X >= 6)"].estimate
    page.text(
        "The model passes, so we may use it to predict. No run of six or more was seen, yet the model gives one the "
        rf"probability $\hat\theta^6 = {tail:.6f}$. Round only at the end: ${theta:.3f}^6$ is "
        rf"{round(theta, 3) ** 6:.6f}. "
        "Each fitted probability has an interval of its own."
    )

    def probabilities():
        return fitted.probability(range(7))

    page.add(run(page, probabilities), summary=True)


def hospitals(page):
    page.heading("10. Two hospitals")
    page.text(
        "Hospital A has 9 successes in 10 operations, and hospital B has 5. We may give each its own probability of "
        "success, or suppose that they share one."
    )

    def fits():
        return symstat.fit("Binomial(10, theta)", [9, 5], by=["A", "B"])

    fits = run(page, fits)
    found = {**{label: fits[label] for label in fits}, "pooled": fits.pooled}
    a, b, pooled = (fit.estimates["theta"] for fit in found.values())
    page.table(
        ["", "estimate", "variance", "SE", "95% Wald", "recommended"],
        [
            [label, f"{each.estimate:.1f}", f"{each.se**2:.4f}", f"{each.se:.3f}", pair(each.wald), pair(each.interval)]
            for label, each in zip(found, (a, b, pooled), strict=True)
        ],
    )
    page.add(fits.figure())
    gap, error = a.estimate - b.estimate, math.hypot(a.se, b.se)
    page.text(
        f"Hospital A's Wald interval reaches {a.wald[1]:.3f}, past 1, which no probability can. Ten operations are too "
        "few for the normal approximation, and the recommended interval is the one to quote.\n\n"
        "The two estimates come from different patients, so they are uncorrelated, and their variances add. Their "
        f"difference of {gap:.1f} therefore has the standard error {error:.3f}. At {gap / error:.1f} standard errors "
        "it hints that the hospitals differ, but from so few operations it is no more than a hint. Pooling gives the "
        f"estimate {pooled.estimate:.1f} from twice the data. That is a gain only if the hospitals really are alike, "
        "which is a choice of model and not a matter of arithmetic."
    )


def chapter():
    page = symstat.Document("Statistical inference for parametric models")
    page.text(
        "This chapter shows how to estimate a model's parameters, how precise the estimates are, and what that "
        "precision means. It is also a tour of symstat, which derived each formula, computed each number and drew each "
        "figure. The lines in fixed width are Python, and you can run them in order."
    )
    sections = (workflow, sample_mean, proportion, moments, standard_errors, delta_method, repeated_sampling, intervals)
    for section in (*sections, trees, hospitals):
        section(page)
    return page


def main():
    page = chapter()
    page.save(FOLDER / "chapter.md")
    if shutil.which("pdflatex"):
        page.save(FOLDER / "chapter.pdf")


if __name__ == "__main__":
    main()
