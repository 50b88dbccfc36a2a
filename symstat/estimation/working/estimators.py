"""The part of a solution that equates the moments and solves for the unknowns."""

from sympy import Expr

from symstat.document.steps import Chain, Step, step
from symstat.document.symbols import Expect, Hat, Over, Plus, Raised, SampleMean, SampleSum, Times
from symstat.estimation.record import Equation, PassedOver, Stage, Summary
from symstat.estimation.summaries import central_moment
from symstat.estimation.working.moves import equality, move_step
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


def _stage(names: Names, index: int, stage: Stage) -> Step:
    derivation = names.derivation
    original = derivation.summaries[stage.position].population
    moves = [move for move in stage.moves() if move.equation != stage.equation]
    return step(
        "estimators.stage",
        position=stage.position + 1 if len(derivation.summaries) > 1 else None,
        eliminated=tuple(each.unknown for each in derivation.solution.stages[:index] if original.has(each.unknown)),
        equation=equality(names, Equation(stage.equation.right, stage.equation.left)),
        solved=equality(names, Equation(stage.unknown, stage.value)),
        unknown=stage.unknown,
        moves=tuple(move_step(names, move, opening=not position) for position, move in enumerate(moves)),
    )


def _back_substitution(names: Names) -> tuple[Chain, ...]:
    solution = names.derivation.solution
    changed = [stage for stage in reversed(solution.stages) if stage.value != solution.explicit[stage.unknown]]
    return tuple(names.chain(stage.unknown, names.population(solution.explicit[stage.unknown])) for stage in changed)
