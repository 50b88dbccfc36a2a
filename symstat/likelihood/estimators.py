"""The estimators as formulas in the sample, put together from the stages in which they were found."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement

import sympy
from sympy import Add, Expr, S, Symbol
from sympy.core.relational import Relational

from symstat.algebra.evaluate import value_at
from symstat.algebra.rational import size
from symstat.algebra.tidy import tidy
from symstat.document.symbols import Operator, SampleMax, SampleMean, SampleMin, SampleSum
from symstat.likelihood.function import Likelihood
from symstat.likelihood.peaks import natural_parameters
from symstat.likelihood.record import LARGEST, MEDIAN, SMALLEST, Block, Edges, Median
from symstat.likelihood.terms import Terms, apart_from, indicators, without_indicators


@dataclass(frozen=True, eq=False)
class Estimators:
    likelihood: Likelihood
    edges: Edges
    median: Median | None
    blocks: tuple[Block, ...]

    @cached_property
    def staged(self) -> dict[Symbol, Expr]:
        """The closed forms in order, each in order statistics, the blocks' totals, n and the unknowns before it."""
        found = self.edges.estimators
        if self.median:
            found[self.median.unknown] = self.median.statistic.xreplace({self.likelihood.model.variable: MEDIAN})
        unknowns = set(self.likelihood.model.unknowns)
        for block in self.blocks:
            for unknown, value in block.solution.explicit.items():
                if value.xreplace(block.totals).free_symbols & unknowns <= set(found):
                    found[unknown] = value
        return found

    @property
    def searched(self) -> tuple[Symbol, ...]:
        """The unknowns that have no closed form."""
        return tuple(unknown for unknown in self.likelihood.model.unknowns if unknown not in self.staged)

    @cached_property
    def totals(self) -> dict[Symbol, Expr]:
        return {symbol: statistic for block in self.blocks for symbol, statistic in block.totals.items()}

    @cached_property
    def sufficient(self) -> tuple[Expr, ...] | None:
        """The statistics whose sums, with the extremes where the support moves, are all that the likelihood needs."""
        likelihood, unknowns = self.likelihood, self.likelihood.model.unknowns
        terms = likelihood.separable_terms(likelihood.logs, unknowns)
        if terms is None:
            return None
        needed = [statistic for statistic, value in terms.items() if statistic != 1 and value.has(*unknowns)]
        return tuple(sorted(needed, key=lambda statistic: (size(statistic), str(statistic))))

    @cached_property
    def natural(self) -> list[Expr] | None:
        """The natural parameters, where the model is an exponential family with as many of them as unknowns."""
        return None if self.likelihood.moving else natural_parameters(self.likelihood, self.likelihood.model.unknowns)

    def averaged(self, expression: Expr) -> Expr:
        """With means in place of the totals, unless there are counts among them: `1/mean` for `n/total`."""
        model = self.likelihood.model
        x, n = model.variable, model.sample_size
        used = {symbol: statistic for symbol, statistic in self.totals.items() if expression.has(symbol)}
        if any(map(indicators, used.values())) or not used:
            return expression.xreplace({symbol: SampleSum(statistic, x, n) for symbol, statistic in used.items()})
        return self.with_means(tidy(expression.xreplace({symbol: n * symbol for symbol in used}), model.region))

    def with_means(self, expression: Expr) -> Expr:
        """With each total's symbol taken to stand for the mean."""
        x, n = self.likelihood.model.variable, self.likelihood.model.sample_size
        return expression.xreplace({symbol: SampleMean(statistic, x, n) for symbol, statistic in self.totals.items()})

    @cached_property
    def order_statistics(self) -> dict[Expr, Expr]:
        x, n = self.likelihood.model.variable, self.likelihood.model.sample_size
        middle = self.median.statistic if self.median else x
        median = {middle.xreplace({x: MEDIAN}): Operator(Symbol("median"), middle)}
        return {LARGEST: SampleMax(x, n), SMALLEST: SampleMin(x, n), **median}

    def in_sample(self, quantity: Expr) -> Expr | None:
        """The estimator of a function of the unknowns, in the nodes of `document.symbols`."""
        if quantity.has(*self.searched):
            return None
        for unknown, value in reversed(self.staged.items()):
            quantity = quantity.xreplace({unknown: self.averaged(value)}) if quantity.has(unknown) else quantity
        return quantity.xreplace(self.order_statistics)

    def in_means(self, quantity: Expr) -> Expr | None:
        """The same in `m1`, `m2`, ..., the means of `statistics`."""
        if quantity.has(*self.searched):
            return None
        return tidy(quantity.xreplace(self._means[1]), self.likelihood.model.region)

    @property
    def statistics(self) -> tuple[Expr, ...]:
        return tuple(self._means[0])

    @property
    def equations_in_means(self) -> list[Expr]:
        """What the unknowns with no closed form must make zero, where that depends only on those means."""
        last = self.blocks[-1] if self.blocks else None
        if last is None or last.is_closed:
            return []
        sides = [each.left - each.right for each in last.solution.equations]
        sides += [unknown - value for unknown, value in last.solution.explicit.items()]
        return [side.xreplace(self._means[1]) for side in sides]

    @cached_property
    def _means(self) -> tuple[dict[Expr, Symbol], dict[Symbol, Expr]]:
        """The symbol of each statistic's mean; and the totals and the unknowns in those symbols, taking n as 1."""
        model = self.likelihood.model
        names: dict[Expr, Symbol] = {}
        values: dict[Symbol, Expr] = {model.sample_size: S.One}

        def mean(statistic: Expr) -> Expr:
            return S.One if statistic == 1 else names.setdefault(statistic, Symbol(f"m{len(names) + 1}", real=True))

        def total(statistic: Expr) -> Expr:
            terms: Terms | None = None
            if statistic.has(*model.unknowns) and not indicators(statistic):
                terms = apart_from(statistic, model.variable, model.unknowns, model.region)
            pairs = (terms or {statistic: S.One}).items()
            return Add(*(multiple.xreplace(values) * mean(each.xreplace(values)) for each, multiple in pairs))

        for statistic in self.sufficient or ():
            mean(statistic)
        last = [self.blocks[-1].totals] if self.blocks and not self.blocks[-1].is_closed else []
        for unknown, value in self.staged.items():
            values |= {symbol: total(each) for symbol, each in self.totals.items() if value.has(symbol)}
            values[unknown] = value.xreplace(values)
        values |= {symbol: total(each) for totals in last for symbol, each in totals.items()}
        return names, values

    def over_means(self, proviso: Relational) -> Relational:
        """With `m1`, `m2`, ... in place of the totals."""
        means = {symbol: value for symbol, value in self._means[1].items() if symbol not in self.staged}
        return proviso.func(*(side.xreplace(means) for side in proviso.args), evaluate=False)

    @cached_property
    def provisos(self) -> tuple[Relational, ...]:
        """What the closed forms break for some samples: a range, or an equation that was squared to solve it.

        The maximum is then on the edge of the parameter space.
        """
        model = self.likelihood.model
        ranges = [each for each in model.region.constraints if each.rel_op[0] in "<>" and each.has(*self.staged)]
        tested = [each for each in ranges if each.free_symbols <= {*self.staged, *model.known}]
        equations = [
            each for block in self.blocks for each in block.equations if set(block.unknowns) <= set(self.staged)
        ]
        tested += [sympy.Eq(each.left, S.Zero, evaluate=False) for each in equations if _has_root(each.left)]
        points = [self._at_sample(values, known) for known, values in self._trial_samples()] if tested else []
        return tuple(each for each in tested if any(_is_broken(each, point) for point in points))

    def _at_sample(self, values: list[Expr], known: dict[Symbol, Expr]) -> dict[Symbol, Expr]:
        """The closed forms for a sample in increasing order, left unevaluated: exact values could be vast."""
        x = self.likelihood.model.variable
        point = {**known, self.likelihood.model.sample_size: S(len(values))}
        point |= {SMALLEST: values[0], LARGEST: values[-1], MEDIAN: values[len(values) // 2]}
        summands = {symbol: without_indicators(statistic) for symbol, statistic in self.totals.items()}
        with sympy.evaluate(False):
            for unknown, formula in self.staged.items():
                for symbol in formula.free_symbols & summands.keys():
                    point[symbol] = Add(*(summands[symbol].xreplace({**point, x: value}) for value in values))
                point[unknown] = formula.xreplace(point)
        return point

    def _trial_samples(self) -> list[tuple[dict[Symbol, Expr], list[Expr]]]:
        """Pairs of values from far apart in the support, with values for the known constants."""
        model = self.likelihood.model
        samples = []
        for point in model.region.points(1) + model.region.edge_points(2):
            values = set()
            for piece in self.likelihood.pieces[:2] + self.likelihood.pieces[-2:]:
                lower, upper = (end.xreplace(point) for end in (piece.lower, piece.upper))
                values |= _spread(lower, upper, bool(model.discrete))
            known = {symbol: point[symbol] for symbol in model.known}
            samples += [(known, list(pair)) for pair in combinations_with_replacement(sorted(values), 2)]
            if not self.likelihood.moving and not model.known:
                break
        return samples


def _has_root(expression: Expr) -> bool:
    return any(not power.exp.is_Integer for power in expression.atoms(sympy.Pow))


def _is_broken(relation: Relational, point: dict[Symbol, Expr]) -> bool:
    gap = relation.lhs if relation.is_Equality else relation.gts - relation.lts
    value = value_at(gap, point)
    return value is not None and bool(value != 0 if relation.is_Equality else value < 0)


def _spread(lower: Expr, upper: Expr, discrete: bool) -> set[Expr]:
    """Values near both ends of a stretch of the support."""
    far, near = S(1000), S.Zero if discrete else sympy.Rational(1, 1000)
    if lower.is_infinite or upper.is_infinite:
        first = lower + near if not lower.is_infinite else (0 if upper.is_infinite else upper) - far
        inner = upper - 2 if lower.is_infinite and not upper.is_infinite else first + 2  # far out, values may overflow
        return {first, inner, first + far + 1 if upper.is_infinite else upper - near}
    return {lower + near * (upper - lower), upper - near * (upper - lower)}
