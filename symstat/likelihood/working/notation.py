"""How a likelihood solution writes sums over the sample, counts, derivatives and estimates."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property

import sympy
from sympy import Add, Derivative, Expr, Mul, S, Symbol

from symstat.algebra.rational import size
from symstat.algebra.tidy import tidy
from symstat.document.steps import Chain, Step, step
from symstat.document.symbols import (
    Applied,
    Hat,
    Observed,
    Operator,
    Plus,
    SampleSum,
    StandardError,
    Subscripted,
    Times,
)
from symstat.estimation.attained import Attained
from symstat.estimation.record import Estimate
from symstat.estimation.working.letters import Letters
from symstat.likelihood.derivation import Maximum
from symstat.likelihood.function import PerPiece
from symstat.likelihood.terms import Terms, as_written, gathered, indicator
from symstat.models.working import capital

_LONGEST_FORMULA = 110


class Notation(Letters):
    """While an equation is being solved, the unknowns that are already `estimated` wear hats."""

    def __init__(self, maximum: Maximum, region: Attained | None = None, estimated: tuple[Symbol, ...] = ()) -> None:
        super().__init__(maximum.model, region or Attained.of(maximum.model.region, {}))
        self.maximum, self.likelihood, self.unknowns = maximum, maximum.likelihood, maximum.model.unknowns
        self._estimated = estimated
        self.ell = self.free("ell", "Lambda")
        self.meanings = {name: total for total, name in self.counts.items()}

    @cached_property
    def counts(self) -> dict[Expr, Expr]:
        """The name of the number of observations on each piece: by its value where each has one, else by position."""
        pieces, x, n = self.likelihood.pieces, self.x, self.n
        totals = [SampleSum(indicator(condition), x, n) for condition in self.likelihood.conditions]
        labels = [piece.lower if piece.lower == piece.upper and piece.lower.is_Integer else None for piece in pieces]
        if len(pieces) < 2:
            return {}
        if labels.count(None) > 1:
            return {total: Subscripted(n, index) for index, total in enumerate(totals, 1)}
        named = {total: Subscripted(n, label) for total, label in zip(totals, labels, strict=True) if label is not None}
        return {total: named.get(total, n - Add(*named.values())) for total in totals}

    @cached_property
    def count_definitions(self) -> Step | None:
        named = [
            (name, condition)
            for name, condition in zip(self.counts.values(), self.likelihood.conditions, strict=False)
            if isinstance(name, Subscripted)
        ]
        by_value = all(condition.is_Equality and condition.rhs == name.args[1] for name, condition in named)
        if by_value and len(named) > 1:
            return step("likelihood.counts_by_value", n=self.n, j=self.free("j", "k", "i"))
        return step("likelihood.counts", named=tuple(named)) if named else None

    def total(self, statistic: Expr) -> Expr:
        """Its sum over the sample. Constants come out of a sum that holds no unknown: `n - sum(x)`."""
        if statistic == 1:
            return self.n
        if statistic.is_Add and not statistic.has(*self.unknowns):
            return Add(*(multiple * self.total(part) for part, multiple in self._opened(statistic).items()))
        whole = SampleSum(statistic, self.x, self.n)
        return self.counts.get(whole, whole)

    def summed(self, function: PerPiece) -> Expr:
        """The function's sum over the sample."""
        return Observed(Plus(*(product(*pair) for pair in self.addends(self.likelihood.terms(function)))))

    def addends(self, terms: Terms) -> list[tuple[Expr, Expr]]:
        """Totals with their coefficients. Counts and constants are collected by the function that they multiply."""
        counted, others = defaultdict(list), []
        for statistic, coefficient in terms.items():
            if statistic != 1 and SampleSum(statistic, self.x, self.n) not in self.counts:
                others.append((self.total(statistic), coefficient))
                continue
            for multiple, function in _with_logarithms_joined(Add.make_args(coefficient)):
                counted[function].append(multiple * self.total(statistic))
        first = [(Add(*totals), function) for function, totals in counted.items()]

        def order(pair: tuple[Expr, Expr]) -> tuple[bool, bool, int, str]:
            total, coefficient = pair
            return not (total * coefficient).has(*self.unknowns), _is_negative(*pair), size(coefficient), str(total)

        return sorted(first + others, key=lambda pair: (*order(pair)[:2], pair not in first, *order(pair)[2:]))

    def derivative(self, *unknowns: Symbol) -> Expr:
        """The name of a derivative of the log-likelihood."""
        if len(self.unknowns) == 1 or not unknowns:
            return Applied(self.ell, len(unknowns), *self.unknowns)
        return Derivative(self.ell, *unknowns, evaluate=False)

    def differentiated(self, function: PerPiece, *unknowns: Symbol, then: Expr | None = None) -> Chain:
        """A derivative of the log-likelihood, as a sum over the sample."""
        head = self.derivative(*unknowns)
        shown = self.summed(function) if then is None else self.at_estimates(self.summed(function))
        return self.chain(head, shown, then, where={head: self.likelihood.total(function)})

    def population(self, expression: Expr) -> Expr:
        shown = self._in_sample(expression)
        return self.at_estimates(shown if shown == expression else Observed(shown))

    def at_estimates(self, expression: Expr) -> Expr:
        return with_hats(expression, self._estimated)

    def hatted(self, expression: Expr) -> Expr:
        """With the sample in capitals, and a hat on each unknown."""
        return with_hats(self._in_sample(expression).xreplace(self.counts), self.unknowns)

    def standard_error(self, estimate: Estimate, *working: Expr) -> Chain | None:
        """None where it has no closed form, or one too long to be of use."""
        if not is_short(estimate.n_variance):
            return None
        # A variance is positive, and so is each of its factors whose sign is out of the prover's reach.
        factors = [factor.as_base_exp()[0] for factor in Mul.make_args(estimate.n_variance)]
        positive = [sympy.Gt(each, 0) for each in factors if each.is_Add and self.model.region.apparent_sign(each) == 1]
        region = self.model.region.extended([self.n], (*estimate.conditions, *positive))
        formula = self.hatted(tidy(sympy.sqrt(estimate.n_variance / self.n), region))
        return self.chain(StandardError(Hat(estimate.target.shown)), *working, formula, answer=True)

    def _in_sample(self, expression: Expr) -> Expr:
        estimators = self.maximum.estimators
        totals = {symbol: self.total(statistic) for symbol, statistic in estimators.totals.items()}
        shown = expression.xreplace(totals | estimators.order_statistics)
        medians = (node for node in estimators.order_statistics.values() if isinstance(node, Operator))
        return shown.xreplace({node: node.xreplace({self.x: capital(self.model)}) for node in medians})

    def _opened(self, statistic: Expr) -> Mapping[Expr, Expr]:
        return gathered(pair for term in statistic.args for pair in as_written(term, self.x).items())


def with_hats(expression: Expr, unknowns: tuple[Symbol, ...]) -> Expr:
    """A derivative with no formula of its own gets primes, as a hat cannot go under the bar."""
    primed = {
        node: Applied(Symbol(type(node.expr).__name__), node.derivative_count, *node.expr.args)
        for node in expression.atoms(Derivative)
    }
    return expression.xreplace(primed).xreplace({unknown: Hat(unknown) for unknown in unknowns})


def is_short(formula: Expr | None) -> bool:
    unnamed = formula is None or any(each.name.startswith("inverse_information") for each in formula.atoms(Symbol))
    return not unnamed and not formula.has(sympy.Integral, sympy.Sum) and size(formula) <= _LONGEST_FORMULA  # type: ignore[union-attr]


def product(total: Expr, coefficient: Expr) -> Expr:
    """A count stands before its logarithm, and a coefficient before its sum."""
    if _is_negative(total, coefficient):
        flipped = (total, -coefficient) if _leads_with_minus(coefficient) else (-total, coefficient)
        return Mul(-1, product(*flipped), evaluate=False)
    if coefficient.is_Number or not (coefficient.has(sympy.log, sympy.polygamma) or total.has(SampleSum)):
        return Mul(coefficient, total, evaluate=not total.is_Add or coefficient == 1)
    if not total.has(SampleSum) or (total.is_Add and coefficient.has(sympy.log)):
        return Times(total, coefficient)
    return coefficient * total if total.is_Add else Times(coefficient, total)


def _is_negative(total: Expr, coefficient: Expr) -> bool:
    return _leads_with_minus(total) != _leads_with_minus(coefficient)


def _leads_with_minus(expression: Expr) -> bool:
    """In `n - n_0` the sign of n decides."""
    terms = Add.make_args(expression)
    whole = [term for term in terms if expression.has(Subscripted) and not term.has(Subscripted)]
    return all(term.as_coeff_Mul()[0] < 0 for term in whole or terms)


def _with_logarithms_joined(terms: tuple[Expr, ...]) -> list[tuple[Expr, Expr]]:
    """Multiples and functions. Each logarithm comes once, and `log(2) + log(pi)` is `log(2 pi)`."""
    logarithms, numbers, found = defaultdict(list), defaultdict(list), []
    for term in terms:
        multiple, function = term.as_independent(sympy.log, as_Add=False)
        if isinstance(function, sympy.log):
            logarithms[function].append(multiple)
        elif term != S.Zero:
            found.append(term.as_coeff_Mul())
    for function, multiples in logarithms.items():
        if function.is_number:
            numbers[Add(*multiples)].append(function.args[0])
        else:
            found.append((Add(*multiples), function))
    return [*found, *((multiple, sympy.log(Mul(*each))) for multiple, each in numbers.items())]
