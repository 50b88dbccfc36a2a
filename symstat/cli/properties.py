"""`symstat properties`."""

import re

import click

import symstat
from symstat.cli.output import Output, output_options


class _Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """A statistic such as -n/sum(log(X_i)) begins as an option does, unless a space is put before it."""
        return super().parse_args(ctx, [re.sub(r"^-(?![-oh])(?=.*[xX\d(])", " -", each) for each in args])


@click.command(cls=_Command)
@click.argument("model")
@click.argument("statistic")
@click.option("--target", metavar="T", help="What the statistic estimates. Adds the bias, MSE and consistency.")
@click.option("--n", type=click.IntRange(min=1), help="The sample size. By default it stays a symbol.")
@click.option(
    "--method",
    type=click.Choice(["moments", "likelihood"]),
    default="moments",
    show_default=True,
    help="Which estimator a hat stands for.",
)
@output_options
def properties(model: str, statistic: str, target: str | None, n: int | None, method: str, output: Output) -> None:
    """Find a statistic's expectation, variance, bias, mean squared error and consistency.

    MODEL may be "any", for results that hold whatever the distribution.

    \b
    Examples:
      symstat properties "Exponential(theta)" "1/Xbar" --target theta
      symstat properties "Uniform(0, theta)" "max(X_i)" --target theta -o solution.pdf
      symstat properties any "sum((X_i - Xbar)^2)/n" --target "sigma^2" --show
      symstat properties "Geometric(theta)" theta_hat
    """
    output.emit(symstat.properties(model, statistic, target=target, n=n, method=method))
