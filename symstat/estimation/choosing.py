"""Which statistics to match: the user's, if they will do, or else the lowest powers that identify the unknowns."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from sympy import Expr, S, Symbol

from symstat.algebra.region import Region
from symstat.algebra.text import as_text
from symstat.errors import SymstatError
from symstat.estimation.identification import folding, independent
from symstat.estimation.record import PassedOver
from symstat.estimation.remedies import statistics_that_exist
from symstat.models.model import Model
from symstat.moments.expectation import expectation
from symstat.moments.record import Expectation

_SETS_TRIED = 4


@dataclass(frozen=True)
class Choice:
    moments: tuple[Expectation, ...]
    region: Region
    """The part of the parameter space on which they all exist."""
    passed_over: tuple[PassedOver, ...] = ()


def given_statistics(model: Model, statistics: Sequence[Expr]) -> Choice:
    unknowns = model.unknowns
    if len(statistics) != len(unknowns):
        raise SymstatError(
            "not-identified" if len(statistics) < len(unknowns) else "ambiguous",
            f"The method of moments matches one statistic for each unknown, but there are {len(statistics)} "
            f"({_listed(statistics)}) for {len(unknowns)} ({_listed(unknowns)}).",
        )
    moments: list[Expectation] = []
    for statistic in statistics:
        moments.append(expectation(model, statistic))
        region = _where_they_exist(model, moments)
        if region is None:
            raise _no_moment(model, statistic)
        if not independent([moment.value for moment in moments], unknowns, region):
            raise SymstatError(
                "not-identified",
                f"{_says_nothing(model, moments[-1], moments[:-1])} Match another statistic, or leave the choice open.",
            )
    assert region is not None
    if (fold := folding([moment.value for moment in moments], unknowns, region)) is not None:
        raise _two_roots(model, moments, fold)
    return Choice(tuple(moments), region)


def lowest_powers(model: Model) -> Choice:
    seen: list[Expectation] = []
    folded: list[tuple[Sequence[Expectation], Expr]] = []
    for moments, region in _independent_sets(model, seen):
        fold = folding([moment.value for moment in moments], model.unknowns, region)
        if fold is None:
            lower = (moment for moment in seen if moment not in moments)
            return Choice(moments, region, tuple(_why_not(model, moment, folded) for moment in lower))
        folded.append((moments, fold))
        if len(folded) == _SETS_TRIED:
            break
    if folded:
        raise _two_roots(model, *folded[0])
    if _where_they_exist(model, seen) is None:
        raise _no_moment(model, seen[-1].statistic, seen[:-1])
    raise _confounded(model, seen)


def _independent_sets(model: Model, seen: list[Expectation]) -> Iterator[tuple[tuple[Expectation, ...], Region]]:
    """Sets of as many independent moments as there are unknowns, by their highest power. `seen` gathers the moments."""
    count = len(model.unknowns)
    # A symmetric model has only its even moments to offer, and its lowest can be fixed by standardising.
    for power in range(1, 2 * count + 3):
        seen.append(expectation(model, model.variable**power))
        if _where_they_exist(model, seen) is None:
            return
        useful = [moment for moment in seen[:-1] if moment.value.has(*model.unknowns)]
        for lower in combinations(useful, count - 1):
            moments = (*lower, seen[-1])
            region = _where_they_exist(model, moments)
            if region and independent([moment.value for moment in moments], model.unknowns, region):
                yield moments, region


def _where_they_exist(model: Model, moments: Sequence[Expectation]) -> Region | None:
    conditions = [condition for moment in moments for condition in moment.conditions]
    region = model.region.restricted(*conditions)
    return None if any(moment.value is None for moment in moments) or (conditions and region.is_empty) else region


def _why_not(model: Model, moment: Expectation, folded: list[tuple[Sequence[Expectation], Expr]]) -> PassedOver:
    if not moment.value.has(*model.unknowns):
        return PassedOver(moment, "constant")
    tried = next((moments for moments, _ in folded if moment in moments), None)
    return PassedOver(moment, "two_roots", tuple(tried)) if tried else PassedOver(moment, "determined")


def _listed(expressions: Iterable[Expr]) -> str:
    *others, last = [as_text(expression) for expression in expressions] or ["none"]
    return f"{', '.join(others)} and {last}" if others else last


def _named(model: Model, statistic: Expr) -> str:
    return f"E[{as_text(statistic.xreplace({model.variable: Symbol(model.variable.name.upper())}))}]"


def _stated(model: Model, moments: Iterable[Expectation]) -> str:
    return " and ".join(f"{_named(model, moment.statistic)} = {as_text(moment.value)}" for moment in moments)


def _says_nothing(model: Model, moment: Expectation, earlier: Sequence[Expectation]) -> str:
    if moment.value.has(*model.unknowns) and earlier:
        return f"{_stated(model, [moment])} is fixed by {_stated(model, earlier)}, so it adds no information."
    return f"{_stated(model, [moment])} whatever the value of {_listed(model.unknowns)}, so it carries no information."


def _no_moment(model: Model, statistic: Expr, lower: Sequence[Expectation] = ()) -> SymstatError:
    where = f" for any value of {_listed(model.unknowns)}" if model.unknowns else ""
    too_few = f", and the lower moments do not determine {_listed(model.unknowns)}" if lower else ""
    others = statistics_that_exist(model)
    options = " ".join(f'--moments "{as_text(other)}"' for other in others)
    example = f" (such as {options})" if others else ""
    return SymstatError(
        "no-moment",
        f"{_named(model, statistic)} does not exist{where}, as its {'sum' if model.discrete else 'integral'} does not "
        f"converge{too_few}. Match a statistic whose expectation exists{example}, or use --method likelihood.",
    )


def _two_roots(model: Model, moments: Sequence[Expectation], fold: Expr) -> SymstatError:
    constant, varying = fold.as_independent(*model.unknowns, as_Add=True)
    if varying.is_Add and constant is S.Zero and len(varying.args) == 2:
        varying, constant = varying.args
    scale, varying = varying.as_coeff_Mul()
    side = f"{as_text(varying)} > {as_text(-constant / scale)}"
    advice = f"Add a range that keeps to one side, such as {side}" if len(side) < 60 else "Narrow their ranges"
    return SymstatError(
        "not-identified",
        f"Different values of {_listed(model.unknowns)} give the same {_stated(model, moments)}, so matching cannot "
        f"choose between them. {advice}, or match other statistics.",
    )


def _confounded(model: Model, seen: Sequence[Expectation]) -> SymstatError:
    absent = [unknown for unknown in model.unknowns if not any(moment.value.has(unknown) for moment in seen)]
    cause = (
        f"do not depend on {_listed(absent)}"
        if absent
        else f"depend on {_listed(model.unknowns)} only through fewer combinations of them ({_stated(model, seen[:2])})"
    )
    return SymstatError(
        "not-identified",
        f"The first {len(seen)} moments {cause}, so the unknowns are not identified. Write the model with fewer "
        f"unknowns, or declare one as known (known {as_text((absent or model.unknowns)[-1])}).",
    )


def refuse_without_unknowns(model: Model) -> None:
    if model.unknowns:
        return
    mean = expectation(model, model.variable)
    if mean.value is None:
        raise SymstatError(
            "no-moment", f"{_named(model, model.variable)} does not exist, and the model has no unknown."
        )
    raise SymstatError(
        "not-identified",
        f"The model has no unknown parameter, so there is nothing to estimate ({_stated(model, [mean])}).",
    )
