"""The part of a solution that estimates a function of the parameters."""

from sympy import Abs, Derivative, Expr

from symstat.algebra.rational import size
from symstat.document.steps import Step, step
from symstat.document.symbols import Hat, Operator, StandardError, Times
from symstat.estimation.working.names import Names
from symstat.estimation.working.standard_errors import is_short, standard_error

_LONGEST_ESTIMATOR = 60


def target_part(names: Names, name: str) -> Step:
    derivation = names.derivation
    estimate, unknowns = derivation.estimates[name], names.model.unknowns
    target = estimate.target
    gradient = derivation.delta.gradient(list(derivation.estimates).index(name))
    slopes = tuple(
        names.chain(Derivative(target.quantity, unknown), gradient[0, i])
        for i, unknown in enumerate(unknowns)
        if gradient[0, i] != 0
    )
    in_sample = (
        estimate.centred if estimate.centred is not None and size(estimate.centred) <= _LONGEST_ESTIMATOR else None
    )
    varying = [(unknown, gradient[0, i]) for i, unknown in enumerate(unknowns) if gradient[0, i] != 0]
    working: list[Expr] = []
    if len(varying) == 1:
        ((unknown, change),) = varying
        direction = derivation.region.sign(change, weak=True)
        magnitude = direction * change if direction else Abs(change)
        working = [Times(names.sample(magnitude), StandardError(Hat(unknown)))] if magnitude != 1 else []
    worked = (*derivation.moments, *derivation.delta.products.values())
    new = [each for each in target.evaluations if each not in worked]
    whole = any(each.value == target.quantity for each in new)
    return step(
        "targets.whole",
        shown=target.shown,
        working=tuple(part for each in new for part in each.steps),
        is_word=isinstance(target.shown, Operator),
        value=names.stated(target.shown, target.quantity) if target.evaluations and not whole else None,
        conditions=target.conditions,
        estimator=names.chain(
            names.estimator(target), names.sample(target.quantity), in_sample and names.sample(in_sample), answer=True
        ),
        hats=tuple(Hat(unknown) for unknown, _ in varying),
        slopes=slopes,
        infinite=estimate.n_variance is None,
        error=standard_error(names, estimate, *working) if is_short(estimate) and slopes else None,
    )
