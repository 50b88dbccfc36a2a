"""Conditions for convergence: from expressions that must be positive to inequalities as a person states them."""

from collections.abc import Iterable
from functools import lru_cache

import sympy
from sympy import Add, Expr, Mul, S
from sympy.core.relational import Relational

from symstat.algebra.rational import Ring
from symstat.algebra.region import Region
from symstat.algebra.tidy import tidy


@lru_cache(maxsize=4096)
def is_met(need: Expr, region: Region) -> bool | None:
    """Whether the expression is positive throughout the region (True), nowhere in it (False), or neither is proved."""
    return bool(need > 0) if need.is_Number else region.holds(sympy.Gt(need, 0, evaluate=False))


def conditions_of(needs: Iterable[Expr], region: Region) -> tuple[Relational, ...] | None:
    """The inequalities that the others do not imply; None if they cannot all hold."""
    kept = list(dict.fromkeys(stated(need, region) for need in needs))
    if len(kept) > 1 and region.restricted(*kept).is_empty:
        return None
    for condition in tuple(kept):
        others = [other for other in kept if other != condition]
        if others and region.restricted(*others).holds(condition):
            kept = others
    return tuple(kept)


@lru_cache(maxsize=4096)
def stated(need: Expr, region: Region) -> Relational:
    """`need > 0`, solved for a symbol where it is linear in one: `a > 2`, `t < 1/theta`."""
    factors = []
    for factor in Mul.make_args(tidy(need, region)):
        base, power = factor.as_base_exp()
        factors.append(region.sign(factor) or (base if power.is_odd else factor))
    gap = Mul(*factors)
    ring = Ring([gap])
    top = ring.ratio(gap).top
    for symbol in reversed(dict.fromkeys((*region.symbols, *sorted(gap.free_symbols, key=str)))):
        if [each for each in ring.generators if each.has(symbol)] != [symbol] or not ring.ratio(gap).bottom.is_one():
            continue
        constant, *higher = map(ring.expression, ring.coefficients(top, ring.generators.index(symbol)))
        if len(higher) == 1 and (direction := region.sign(higher[0])):
            return (sympy.Gt if direction > 0 else sympy.Lt)(
                symbol, tidy(-constant / higher[0], region), evaluate=False
            )
    larger = Add(*(term for term in Add.make_args(gap) if not term.could_extract_minus_sign()))
    if larger.is_number and gap is not S.Zero:
        return sympy.Lt(larger - gap, larger, evaluate=False)
    return sympy.Gt(larger, larger - gap, evaluate=False)
