"""The working for a model's moments."""

from collections.abc import Sequence

from sympy import Expr

from symstat.algebra.region import Region
from symstat.document.steps import Step
from symstat.document.symbols import Expect
from symstat.models.model import Model
from symstat.moments.narration import narrate
from symstat.moments.plans import outcome_of


def expectation_steps(model: Model, statistic: Expr, region: Region, search: bool) -> tuple[Step, ...]:
    return narrate([outcome_of(model, statistic, region, search).account(Expect(statistic, model.variable))])


def moment_steps(model: Model, statistics: Sequence[Expr]) -> tuple[Step, ...]:
    return narrate(
        outcome_of(model, each, model.region, True).account(Expect(each, model.variable)) for each in statistics
    )
