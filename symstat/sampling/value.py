"""The record of a moment of a statistic."""

from dataclasses import dataclass

from sympy import Expr, S
from sympy.core.relational import Relational

NOT_FINITE = (S.Infinity, S.NegativeInfinity, S.ComplexInfinity, S.NaN)


@dataclass(frozen=True)
class Value:
    value: Expr | None
    """None where it is infinite or undefined for all parameters."""
    conditions: tuple[Relational, ...] = ()
    basis: tuple[object, ...] = ()
    """The evaluations and distributions that it rests on, for the working."""
