"""`symstat derive`."""

import click

import symstat
from symstat.cli.estimator import estimator_options
from symstat.cli.output import Output, output_options


@click.command()
@click.argument("model")
@estimator_options
@click.option("--compare", is_flag=True, help="Set moments and likelihood side by side.")
@output_options
def derive(
    model: str, moments: tuple[str, ...], targets: tuple[str, ...], method: str, compare: bool, output: Output
) -> None:
    """Derive a model's estimators and their standard errors.

    \b
    Examples:
      symstat derive "Poisson(theta)"
      symstat derive "f(x) = theta*x^(theta-1); 0 < x < 1; theta > 0" -o solution.tex
      symstat derive "Geometric(theta)" --target "P(X >= 6)" --show
      symstat derive "Gamma(shape=a, rate=b)" --moments x --moments "log(x)" --json
      symstat derive "Uniform(0, theta)" --compare
    """
    if compare:
        output.emit(symstat.compare(model, moments=moments or None, targets=targets))
    else:
        output.emit(symstat.derive(model, moments=moments, targets=targets, method=method))
