"""The options that choose an estimator, shared by every verb that derives one."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])

_OPTIONS = (
    click.option(
        "--moments", metavar="S", multiple=True, help='A statistic to match, such as "log(x)"; one for each unknown.'
    ),
    click.option(
        "--target", "targets", metavar="T", multiple=True, help='Also estimate this, such as "P(X >= 6)" or median.'
    ),
    click.option(
        "--method",
        type=click.Choice(["moments", "likelihood"]),
        default="moments",
        show_default=True,
        help="How to estimate.",
    ),
)


def estimator_options(command: Command) -> Command:
    """Adds the arguments `moments`, `targets` and `method`, which the library's verbs take as they are."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command
