"""The rearrangements of an equation, as steps."""

from sympy import Expr, S

from symstat.algebra.tidy import tidy
from symstat.document.steps import Step, step
from symstat.document.symbols import Plus, Times
from symstat.estimation.record import Equation, Move
from symstat.estimation.working.letters import Letters


def equality(names: Letters, equation: Equation) -> Step:
    return names.stated(names.population(equation.left), names.population(equation.right))


def move_step(names: Letters, move: Move, opening: bool) -> Step:
    values = {key: names.population(value) for key, value in move.values.items() if isinstance(value, Expr)}
    if move.kind == "quadratic":
        terms = [_term(names.population(coefficient), power) for coefficient, power in move.values["terms"]]
        values |= {
            "quadratic": names.chain(Plus(*terms), S.Zero),
            "part": move.equation.left,
            "excluded": _why_excluded(names, move.equation.left, move.values["other"]),
        }
    elif move.kind == "root":
        values["base"] = names.population(move.equation.left)
    direction = {"direction": move.values["direction"]} if move.kind == "root" else {}
    return step(
        f"estimators.{move.kind}", result=equality(names, move.equation), opening=opening, **values, **direction
    )


def _term(coefficient: Expr, power: Expr) -> Expr:
    if power == 1 or coefficient.is_Number:
        return coefficient * power
    return (
        -Times(-coefficient, power)
        if coefficient.is_Mul and coefficient.args[0].is_negative
        else Times(coefficient, power)
    )


def _why_excluded(names: Letters, part: Expr, other: Expr) -> Step:
    """A bound that the quantity keeps to and the other root of its quadratic breaks."""
    region = names.region
    lower, upper = region.parameters.bounds(part) if part in region.symbols else (S.NegativeInfinity, S.Infinity)
    for bound, side in ((S.Zero, 1), (S.Zero, -1), (lower, 1), (upper, -1)):
        kept = bound.is_finite and region.sign(part - bound) == side
        if kept and region.apparent_sign(tidy(other - bound, region)) == -side:
            return step("estimators.beyond", part=part, bound=bound, below=side > 0)
    return step("estimators.extraneous")
