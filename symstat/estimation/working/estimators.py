"""The part of a solution that equates the moments and solves for the unknowns."""

from sympy import Expr, S

from symstat.algebra.tidy import tidy
from symstat.document.steps import Chain, Step, step
from symstat.document.symbols import Expect, Hat, Over, Plus, Raised, SampleMean, SampleSum, Times
from symstat.estimation.record import Equation, Move, PassedOver, Stage, Summary
from symstat.estimation.summaries import central_moment
from symstat.estimation.working.names import Names


def estimator_part(names: Names) -> Step:
    derivation = names.derivation
    solution, summaries = derivation.solution, derivation.summaries
    central = [summary for summary in summaries if summary.order > 1]
    return step(
        "estimators.part_",
        unknowns=names.model.unknowns,
        passed_over=tuple(_passed_over(names, each) for each in derivation.passed_over),
        matched=tuple(_named_mean(names, moment.statistic) for moment in derivation.moments),
        central=tuple(_from_raw_moments(names, summary) for summary in central),
        equations=tuple(names.chain(names.population(each.symbol), each.population) for each in summaries),
        stages=tuple(_stage(names, index, stage) for index, stage in enumerate(solution.stages)),
        back=_back_substitution(names),
        replaced=tuple(
            (names.population(each.symbol), names.sample(each.symbol)) for each in summaries if each.order == 1
        ),
        definitions=definitions(names),
        implicit=tuple(Hat(unknown) for unknown in solution.implicit),
        numeric=estimating_equations(names),
        answers=tuple(
            names.chain(Hat(unknown), names.sample(solution.explicit[unknown]), answer=True)
            for unknown in names.model.unknowns
            if unknown in solution.explicit
        ),
        conditions=derivation.conditions,
    )


def estimating_equations(names: Names) -> tuple[Chain, ...]:
    """The equations whose root is found numerically."""
    equations = names.derivation.solution.equations
    return tuple(names.chain(names.sample(each.left), names.sample(each.right), answer=True) for each in equations)


def definitions(names: Names) -> tuple[Chain, ...]:
    """What the letters for the sample's central moments stand for."""
    return tuple(_definition(names, summary) for summary in names.derivation.summaries if summary.order > 1)


def _named_mean(names: Names, statistic: Expr) -> Chain | Expr:
    name, expectation = names.mean(statistic), Expect(statistic, names.x)
    return expectation if name == expectation else names.chain(name, expectation)


def _passed_over(names: Names, passed: PassedOver) -> Step:
    return step(
        f"estimators.{passed.reason}",
        moment=names.chain(Expect(passed.moment.statistic, names.x), passed.moment.value),
        unknowns=names.model.unknowns,
        partners=tuple(Expect(other.statistic, names.x) for other in passed.tried if other != passed.moment),
    )


def _from_raw_moments(names: Names, summary: Summary) -> Chain:
    raw = [names.mean(summary.statistic**power) for power in range(1, summary.order + 1)]
    return names.chain(names.population(summary.symbol), central_moment(raw))


def _definition(names: Names, summary: Summary) -> Chain:
    x, n = names.x, names.n
    deviation = Raised(Plus(summary.statistic, -SampleMean(summary.statistic, x, n)), summary.order)
    return names.chain(names.sample(summary.symbol), Times(Over(1, n), SampleSum(deviation, x, n)))


def _equality(names: Names, equation: Equation) -> Step:
    return names.stated(names.population(equation.left), names.population(equation.right))


def _stage(names: Names, index: int, stage: Stage) -> Step:
    derivation = names.derivation
    original = derivation.summaries[stage.position].population
    moves = [move for move in stage.moves() if move.equation != stage.equation]
    return step(
        "estimators.stage",
        position=stage.position + 1 if len(derivation.summaries) > 1 else None,
        eliminated=tuple(each.unknown for each in derivation.solution.stages[:index] if original.has(each.unknown)),
        equation=_equality(names, Equation(stage.equation.right, stage.equation.left)),
        solved=_equality(names, Equation(stage.unknown, stage.value)),
        unknown=stage.unknown,
        moves=tuple(_move(names, move, opening=not position) for position, move in enumerate(moves)),
    )


def _move(names: Names, move: Move, opening: bool) -> Step:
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
        f"estimators.{move.kind}", result=_equality(names, move.equation), opening=opening, **values, **direction
    )


def _term(coefficient: Expr, power: Expr) -> Expr:
    if power == 1 or coefficient.is_Number:
        return coefficient * power
    return (
        -Times(-coefficient, power)
        if coefficient.is_Mul and coefficient.args[0].is_negative
        else Times(coefficient, power)
    )


def _why_excluded(names: Names, part: Expr, other: Expr) -> Step:
    """A bound that the quantity keeps to and the other root of its quadratic breaks."""
    region = names.derivation.region
    lower, upper = region.parameters.bounds(part) if part in region.symbols else (S.NegativeInfinity, S.Infinity)
    for bound, side in ((S.Zero, 1), (S.Zero, -1), (lower, 1), (upper, -1)):
        kept = bound.is_finite and region.sign(part - bound) == side
        if kept and region.apparent_sign(tidy(other - bound, region)) == -side:
            return step("estimators.beyond", part=part, bound=bound, below=side > 0)
    return step("estimators.extraneous")


def _back_substitution(names: Names) -> tuple[Chain, ...]:
    solution = names.derivation.solution
    changed = [stage for stage in reversed(solution.stages) if stage.value != solution.explicit[stage.unknown]]
    return tuple(names.chain(stage.unknown, names.population(solution.explicit[stage.unknown])) for stage in changed)
