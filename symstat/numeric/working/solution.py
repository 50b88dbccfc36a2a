"""A derivation followed by its numbers."""

from typing import Any

from symstat.document.steps import Step, step
from symstat.numeric.labels import label_text
from symstat.numeric.record import Fit, GroupedFit
from symstat.numeric.working.ledger import interval_kind, ledger_of
from symstat.numeric.working.observations import data_table, sums
from symstat.numeric.working.results import conclusion, estimate, interval, standard_error
from symstat.numeric.working.summary import group_table

_MOST_GROUPS_WORKED = 4


def whole(fit: Fit, derivation: Step) -> Step:
    return step("fit.whole", derivation=derivation, numbers=_numbers(fit), conclusion=conclusion(fit))


def whole_by_group(fits: GroupedFit[Any], derivation: Step) -> Step:
    worked = [(label_text(label), fit) for label, fit in fits.items()] if len(fits) <= _MOST_GROUPS_WORKED else []
    groups = tuple((label, _numbers(fit), conclusion(fit)) for label, fit in worked)
    return step("fit.by_group", derivation=derivation, column=fits.column, groups=groups, table=group_table(fits))


def _numbers(fit: Fit) -> Step:
    ledger, count = ledger_of(fit), len(fit.model.unknowns)
    unknowns, targets = fit.program.names[:count], fit.program.names[count:]
    # What is found numerically comes first, as the other estimates may need it.
    ordered = sorted(unknowns, key=lambda name: ledger.key(name) in ledger.formulas)
    with_errors = [name for name in unknowns if fit.estimates[name].se is not None]
    return step(
        "fit.numbers",
        data=data_table(fit),
        sums=sums(fit) if ledger.taken else None,
        estimates=tuple(estimate(fit, name) for name in ordered),
        numerical=ledger.key(ordered[0]) not in ledger.formulas,
        following=ledger.key(ordered[-1]) in ledger.formulas,
        errors=tuple(standard_error(fit, name) for name in with_errors),
        missing=tuple(standard_error(fit, name) for name in unknowns if name not in with_errors),
        se_method=fit.se_method,
        by_means=interval_kind(fit) != "own",
        normal=any(fit.estimates[name].se for name in unknowns),
        intervals=tuple(interval(fit, name) for name in with_errors),
        targets=tuple(
            (ledger.targets[name].shown, estimate(fit, name), standard_error(fit, name), interval(fit, name))
            for name in targets
        ),
    )
