"""Checks on how much is to be simulated."""

from collections.abc import Sequence
from numbers import Real

from symstat import limits
from symstat.errors import SymstatError


def whole_number(name: str, value: object, least: int) -> int:
    """`1e4` will do for 10000."""
    if isinstance(value, bool) or not isinstance(value, Real) or value % 1 != 0 or value < least:
        raise SymstatError("bad-data", f"{name} must be a whole number, {least} or more, but it is {value!r}.")
    return int(value)  # type: ignore[call-overload,no-any-return]


def refuse_too_many_draws(sizes: Sequence[int], reps: int) -> None:
    if not sizes:
        raise SymstatError("bad-data", "Give at least one sample size, as in n=[10, 100].")
    if max(sizes) > limits.SIMULATED_SIZE:
        raise SymstatError(
            "limit", f"A simulated sample may hold {limits.SIMULATED_SIZE:,} values, not {max(sizes):,}."
        )
    # Fitting one sample costs about as much as drawing a hundred values.
    if reps * sum(max(size, 100) for size in sizes) > limits.SIMULATED_VALUES:
        raise SymstatError(
            "limit",
            f"That is more work than drawing {limits.SIMULATED_VALUES:,} values, the limit. Ask for fewer samples.",
        )
