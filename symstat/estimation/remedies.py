"""What to suggest where the usual moments do not exist."""

from itertools import combinations

import sympy
from sympy import Expr

from symstat.estimation.identification import folding, independent
from symstat.models.model import Model
from symstat.moments.expectation import expectation


def statistics_that_exist(model: Model) -> tuple[Expr, ...]:
    """Slowly growing statistics that identify the unknowns, or none if the few that are tried do not."""
    x = model.variable
    if not x.is_positive:
        return ()
    found = []
    for statistic in (sympy.log(x), sympy.log(x) ** 2, 1 / x):
        moment = expectation(model, statistic)
        if moment.route != "rule":
            break  # a refusal should not wait for slow searches
        if moment.value is not None and not moment.conditions:
            found.append(moment)
        for moments in combinations(found, len(model.unknowns)):
            problem = [each.value for each in moments], model.unknowns, model.region
            if independent(*problem) and folding(*problem) is None:
                return tuple(each.statistic for each in moments)
    return ()
