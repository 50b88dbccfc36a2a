"""The working for a model's moments, by the plan that a lecturer would choose for them together."""

from collections.abc import Sequence

from sympy import Expr, S

from symstat.algebra.region import Region
from symstat.algebra.tidy import tidy
from symstat.document.steps import Step, chain
from symstat.document.symbols import Expect, Raised, Variance
from symstat.models.model import Model
from symstat.moments.display import capital, minus, plus, times
from symstat.moments.lesson import Lesson
from symstat.moments.narration import grouped
from symstat.moments.shortcuts import SHORTCUTS
from symstat.moments.task import because, unused_symbol


def expectation_steps(model: Model, statistic: Expr, region: Region, search: bool) -> tuple[Step, ...]:
    return grouped(_steps(Lesson(model, region, search), [statistic]))


def moment_steps(model: Model, statistics: Sequence[Expr], answers: Sequence[Expr] | None = None) -> tuple[Step, ...]:
    """The working for the statistics, with shared facts said once. The variance ends it, if they give that.

    The means of `answers` are boxed: by default, of as many statistics as there are unknowns.
    """
    x = model.variable
    statistics = [each for each in statistics if each is not S.One]
    lesson = Lesson(
        model, model.region, answers=frozenset(statistics[: len(model.unknowns)] if answers is None else answers)
    )
    steps = _steps(lesson, statistics)
    if (
        x in statistics
        and x**2 in statistics
        and lesson.outcome(x**2).value is not None
        and lesson.outcome(x).value != 0
    ):
        steps.append(_variance(lesson))
    return grouped(steps)


def _steps(lesson: Lesson, statistics: Sequence[Expr]) -> list[Step]:
    if lesson.model.components:
        return _by_components(lesson, statistics)
    x = lesson.model.variable
    orders = sorted(
        int(power)
        for base, power in (each.as_base_exp() for each in statistics if lesson.outcome(each).value is not None)
        if base == x and power.is_Integer and power > 0
    )
    for shortcut in SHORTCUTS if orders else ():
        if steps := shortcut(lesson, orders):
            rest = [each for each in statistics if each not in {x**order for order in orders}]
            return steps + [step for each in rest for step in lesson.directly(each)]
    return [step for each in statistics for step in lesson.directly(each)]


def _by_components(lesson: Lesson, statistics: Sequence[Expr]) -> list[Step]:
    model = lesson.model
    used = {model.variable, *lesson.region.symbols}
    lessons = []
    for component in model.components:
        letter = unused_symbol("ywvtsrq", used)
        used.add(letter)
        lessons.append(Lesson(component.model, lesson.region, lesson.search, letter, narrator=lesson.narrator))
    weights = [component.weight for component in model.components]
    steps = [
        because(
            "mixture",
            x=capital(model.variable),
            parts=tuple((w, each.name) for w, each in zip(weights, lessons, strict=True)),
        )
    ]
    for index, each in enumerate(lessons):
        piece = each.model.pieces[0] if len(each.model.pieces) == 1 else None
        introduction = {"letter": each.name, "formula": piece and piece.formula, "discrete": model.discrete}
        if any(_is_alike(each, earlier, statistics) for earlier in lessons[:index]):
            working: tuple[Step, ...] = (because("likewise", chains=tuple(map(each.chain, statistics))),)
        else:
            working = grouped(_steps(each, statistics))
        steps.append(because("component", steps=working, **introduction))
    chains = []
    for statistic in (each for each in statistics if lesson.outcome(each).value is not None):
        heads = [each.head(statistic) for each in lessons]
        values = [each.outcome(statistic).value for each in lessons]
        named, numbers = (plus(*map(times, weights, row)) for row in (heads, values))
        where = dict(zip(heads, values, strict=True))
        chains.append(lesson.chain(statistic, named, numbers, where=where))
    return [*steps, because("mixed", chains=tuple(chains))] if chains else steps


def _is_alike(first: Lesson, second: Lesson, statistics: Sequence[Expr]) -> bool:
    """Whether two components are of one family, so that the same working serves for both."""
    exist = all(each.outcome(statistic).value is not None for each in (first, second) for statistic in statistics)
    return exist and first.model.family is not None and first.model.family == second.model.family


def _variance(lesson: Lesson) -> Step:
    x = lesson.model.variable
    square, mean = lesson.outcome(x**2), S(lesson.outcome(x).value)
    links = [minus(Expect(x**2, x), Raised(Expect(x, x), 2))]
    if square.worked.route != "numeric":
        links += [minus(square.value, mean**2 if mean.is_Atom else Raised(mean, 2))]
        links += [tidy(square.value - mean**2, square.region)]
    return because("variance", chain=chain(Variance(x, x), *links, answer=True), conditions=square.conditions)
