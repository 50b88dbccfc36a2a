"""What the page offers to pick: families, examples and downloads."""

import shutil

import symstat

FIELDS = {
    "column": "Values",
    "counts": "Counts",
    "by": "Groups",
    "sheet": "Sheet",
    "header": "Header line",
    "decimal": "Decimal mark",
    "totals": "Totals",
    "encoding": "Encoding",
}
"""The label of the field for each option of `read_table`."""

_TREES = "run_length,count\n0,71\n1,28\n2,5\n3,2\n4,2\n5,1"

EXAMPLES = {
    "solve": {
        "Exponential": {"model": "Exponential(theta)"},
        "A typed density": {"model": "f(x) = theta*x^(theta-1)\n0 < x < 1; theta > 0"},
        "Two unknowns": {"model": "Gamma(shape=a, rate=b)"},
        "A prediction": {"model": "p(x) = theta^x*(1-theta)\nx = 0,1,...; 0 < theta < 1", "targets": "P(X >= 6)"},
        "Likelihood": {"model": "Uniform(0, theta)", "method": "likelihood"},
    },
    "check": {
        "A slip": {
            "working": "Var[Xbar] = Var[(X_1 + ... + X_n)/n]\n"
            "= (1/n) Var[X_1 + ... + X_n]\n= (1/n) n sigma^2\n= sigma^2",
        },
        "Delta method": {
            "model": "Exponential(theta)",
            "working": "E[X] = 1/theta\ntheta_hat = 1/Xbar\nVar[X] = 1/theta^2\nSE(theta_hat) = theta/sqrt(n)",
        },
        "LaTeX": {
            "model": "Geometric(theta)",
            "working": "E[X] = \\frac{\\theta}{1-\\theta}\n\\hat\\theta = \\frac{\\bar X}{1-\\bar X}",
        },
    },
    "fit": {
        "Trees": {"model": "Geometric(theta)", "data": _TREES, "counts": "count"},
        "Hospitals": {"model": "Binomial(10, theta)", "data": "hospital,successes\nA,9\nB,5", "by": "hospital"},
        "Waiting times": {
            "model": "Gamma(shape=a, rate=b)",
            "data": "2.1, 0.7, 3.9, 1.6, 5.2, 2.8, 1.1, 4.4, 2.3, 7.5, "
            "1.9, 3.1, 0.9, 2.6, 6.0, 3.4, 1.4, 2.0, 4.9, 3.6",
        },
    },
}

_DOWNLOADS = {"pdf": "PDF", "tex": "LaTeX", "docx": "Word", "html": "HTML", "md": "Markdown"}
_PROGRAMS = {"pdf": "pdflatex", "docx": "pandoc"}


def families() -> dict[str, tuple[str, ...]]:
    """The ways to write each family."""
    return {family.name: family.calls for family in symstat.families()}


def downloads(verb: str) -> dict[str, str]:
    """The formats that this machine can write, by ending."""
    formats = {
        ending: name
        for ending, name in _DOWNLOADS.items()
        if ending not in _PROGRAMS or shutil.which(_PROGRAMS[ending])
    }
    return formats | {"csv": "CSV"} if verb == "fit" else formats
