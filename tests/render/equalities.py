"""The numerical value of each side of a displayed chain, found without the rules that wrote it.

Expectations, integrals and sums are done by SciPy on the model's own formula. Only where that disagrees is the slower
high-precision evaluator asked, since plain quadrature misses peaks and slow tails.
"""

import math
import warnings
from functools import cache
from itertools import count, pairwise

import sympy
from scipy.integrate import quad
from sympy import Derivative, Float, Integral, Limit, Piecewise, Rational, Sum

from symstat.algebra.evaluate import float_at, value_at
from symstat.document import symbols as shown
from symstat.document.meaning import meaning

SIZE = 7
_TOLERANCE = 1e-7
_COMPARISONS = {"<": float.__lt__, "≤": float.__le__, ">": float.__gt__, "≥": float.__ge__}


class NoValue(Exception):
    """A side holds a name that nothing defines, or is not a finite number."""


def faults(chain, model, point, extra=None):
    """What is wrong with the chain at the point. An approximation only has to have a value on its right."""
    sides = [chain.head, *(link.expression for link in chain.links)]
    quick, precise = (Sides(model, point, {**(extra or {}), **chain.where}, precisely) for precisely in (False, True))
    found = []
    for (left, right), link in zip(pairwise(sides), chain.links, strict=True):
        if link.relation in "≈∝" or quick.fault(left, link.relation, right) is None:
            continue
        if (fault := precise.fault(left, link.relation, right)) is not None:
            found.append((left, right, fault))
    return found


class Sides:
    def __init__(self, model, point, where, precisely):
        self.model, self.where, self.precisely = model, where, precisely
        self.point = {model.sample_size: Rational(SIZE), **point}

    def fault(self, left, relation, right):
        try:
            first, second = self.values(left), self.values(right)
        except NoValue as error:
            return f"no value: {error}"
        if relation in _COMPARISONS:
            holds = _COMPARISONS[relation](first[0], second[0])
        else:
            pairs = zip(first, second, strict=True)
            holds = all(math.isclose(a, b, rel_tol=_TOLERANCE, abs_tol=1e-11) for a, b in pairs)
        return None if holds else f"{first} against {second}"

    def values(self, side):
        value = meaning(self.named(side))
        return [
            self.number(entry) for entry in (value if isinstance(value, sympy.Tuple) or value.is_Matrix else [value])
        ]

    def named(self, node, bound=frozenset()):
        """With each name replaced by what it stands for, as a formula in the parameters."""
        if node in self.where and node not in bound:
            return self.named(sympy.sympify(self.where[node], strict=True), bound | {node})
        if isinstance(node, Integral | Sum):
            variable, *ends = node.limits[-1]
            body = meaning(self.named(node.function, bound | {variable}))
            return node.func(body, (variable, *(meaning(self.named(end, bound)) for end in ends)))
        if isinstance(node, shown.Between | shown.At):
            body, variable, *ends = node.args
            return node.func(self.named(body, bound | {variable}), variable, *(self.named(end, bound) for end in ends))
        if isinstance(node, Derivative):
            slope = meaning(self.named(node.expr, bound | set(node.variables))).diff(*node.variables)
            return self.named(slope, bound) if not slope.has(Derivative) else slope
        if isinstance(node, shown.Hat | shown.Observed):
            return self.named(node.args[0], bound)
        if isinstance(node, shown.StandardError):
            return sympy.sqrt(self.named(shown.Variance(node.args[0], self.model.variable), bound))
        if isinstance(node, shown.Expect | shown.Variance | shown.Covariance | shown.Probability | shown.SampleMean):
            return self.moment(node, bound | {self.model.variable})
        if isinstance(node, shown.SampleSum):
            return node.args[2] * self.moment(shown.Expect(*node.args[:2]), bound | {self.model.variable})
        if node.is_Matrix:
            return node.applyfunc(lambda entry: Float(self.number(meaning(self.named(entry, bound)))))
        arguments = [self.named(argument, bound) for argument in node.args]
        return node.func(*arguments) if tuple(arguments) != node.args else node

    def moment(self, node, bound):
        """The sample's moments count as the model's."""
        first = node.args[0]
        variable = node.args[2 if isinstance(node, shown.Covariance) else 1]
        if variable != self.model.variable or (isinstance(node, shown.Variance) and first.has(shown.Hat)):
            raise NoValue(node)
        if isinstance(node, shown.Variance) and isinstance(first, shown.SampleMean):
            return self.moment(shown.Variance(*first.args[:2]), bound) / first.args[2]
        first = meaning(self.named(first, bound))
        if isinstance(node, shown.Probability):
            return _expectation(self.model, Piecewise((1, first), (0, True)))
        if isinstance(node, shown.Expect | shown.SampleMean):
            return _expectation(self.model, first)
        second = meaning(self.named(node.args[1], bound)) if isinstance(node, shown.Covariance) else first
        return _expectation(self.model, first * second) - _expectation(self.model, first) * _expectation(
            self.model, second
        )

    def number(self, formula):
        # A letter that is free on both sides, such as the k of a general moment, may be anything.
        point = {symbol: _any_value(symbol) for symbol in formula.free_symbols} | self.point
        formula = formula.replace(lambda node: isinstance(node, Limit), lambda node: _limit(node, point))
        if not self.precisely:
            frozen = tuple(sorted(point.items(), key=str))
            outer = (node for node in sympy.preorder_traversal(formula) if isinstance(node, Integral | Sum))
            formula = formula.xreplace(
                {node: _plainly(node, frozen) for node in outer if node.free_symbols <= set(point)}
            )
        value = float_at(formula, point)
        if value is None:
            raise NoValue(formula)
        return value


def _any_value(symbol):
    return Rational(2) if symbol.is_integer else Rational(-1 if symbol.is_negative else 1, 23)


def _expectation(model, statistic):
    x = model.variable
    if not statistic.has(x):
        return statistic
    if not model.pieces:
        formula, t = model.generating.formula, model.generating.argument
        if not statistic.is_polynomial(x):
            raise NoValue(statistic)
        return sum(factor * formula.diff(t, power).subs(t, 0) for (power,), factor in sympy.Poly(statistic, x).terms())
    kind = Sum if model.discrete else Integral
    return sympy.Add(*(kind(statistic * piece.formula, (x, piece.lower, piece.upper)) for piece in model.pieces))


def _limit(node, point):
    body, variable, end, side = node.args
    near = sympy.sign(end) * 10**15 if end.is_infinite else end + Rational(int(f"{side}1"), 10**200)
    value = value_at(body.xreplace({variable: near}) if not end.is_infinite else body, {**point, variable: near})
    if value is None:
        raise NoValue(node)
    return Float(value)


def _plainly(node, point):
    variable = node.limits[-1][0]
    fixed = {symbol: value for symbol, value in point if symbol != variable}
    ends = [float(end.xreplace(dict(point))) for end in node.limits[-1][1:]]
    return _plain_value(isinstance(node, Sum), node.function.xreplace(fixed), variable, *ends)


@cache
def _plain_value(is_sum, body, variable, lower, upper):
    compiled = sympy.lambdify([variable], body, ["math", "mpmath"], dummify=True, docstring_limit=0)

    def function(at):
        try:
            return float(compiled(at))
        except (ArithmeticError, ValueError, TypeError, NameError):
            return 0.0

    if is_sum:
        return Float(_series(function, lower, upper))
    with warnings.catch_warnings(action="ignore"):
        cuts = [lower, *([0.0] if lower < 0 < upper else []), upper]
        return Float(sum(quad(function, a, b, epsabs=0, epsrel=1e-10, limit=200)[0] for a, b in pairwise(cuts)))


def _series(function, first, last):
    if math.isinf(first):
        return _series(lambda k: function(-k), max(-last, 1), math.inf) + _series(function, 0, last)
    total = 0.0
    for index, k in enumerate(count(round(first))):
        if k > last or index > 3000:
            break
        total += (term := function(k))
        if index > 30 and abs(term) < 1e-15 * abs(total):
            break
    return total
