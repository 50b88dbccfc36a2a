"""The formulas and settings with which the likelihood is searched."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations_with_replacement
from typing import Any

import sympy
from sympy import Add, Dummy, Expr, Mul, S, Symbol

from symstat.algebra.region import Region
from symstat.algebra.rewriting import GAMMA_LIKE
from symstat.algebra.slopes import slope
from symstat.algebra.text import as_text
from symstat.likelihood.derivation import Maximum
from symstat.likelihood.function import PerPiece, smooth_slope
from symstat.likelihood.record import LARGEST, SMALLEST
from symstat.likelihood.terms import logarithm
from symstat.numeric.bounds import margins
from symstat.numeric.printing import Formula


@dataclass(frozen=True, eq=False)
class Landscape:
    """Each method that returns a `Formula` makes the formula of its name."""

    maximum: Maximum

    @property
    def makers(self) -> list[Callable[[], Formula]]:
        always = [self.log_density, self.derivatives, self.limits, self.room, self.centres]
        return [*always, self.searched, self.unknowns_at, *([self.limit_slopes] if self._nested else [])]

    @property
    def settings(self) -> dict[str, Any]:
        likelihood, count = self.maximum.likelihood, len(self.parameters)
        position = {symbol: index for index, symbol in enumerate(self.parameters)}
        corners = tuple(position[symbol] for symbol in self._corners)
        ends = [
            position[symbol] for symbol, pair in self._bounds.items() if any(end.has(SMALLEST, LARGEST) for end in pair)
        ]
        continuous = not likelihood.model.discrete
        return {
            "parameters": tuple(as_text(self._change[0].get(symbol, symbol)) for symbol in self.parameters),
            "bounded": tuple((not lower.is_infinite, not upper.is_infinite) for lower, upper in self._bounds.values()),
            "nested": self._nested,
            "corners": corners,
            "poles": tuple(sorted({*corners, *ends})) if continuous else (),
            "parts": tuple(tuple(position[each] for each in part) for part in self._parts) if continuous else (),
            "climbs": 6 if count < 3 and not self._parts else 12 * count,
        }

    def log_density(self) -> Formula:
        doc = "The logarithm of the density or mass, less any term that is free of the parameters."
        return Formula((self._x, *self.parameters), (self.joined(self._logs),), doc)

    def derivatives(self) -> Formula:
        first = {symbol: tuple(smooth_slope(each, symbol) for each in self._logs) for symbol in self.parameters}
        pairs = combinations_with_replacement(self.parameters, 2)
        second = [tuple(smooth_slope(each, other) for each in first[one]) for one, other in pairs]
        results = tuple(map(self.joined, (self._logs, *first.values(), *second)))
        doc = "That logarithm, its first derivatives, and the upper triangle of its second derivatives."
        return Formula((self._x, *self.parameters), results, doc)

    def limits(self) -> Formula:
        results = tuple(end for pair in self._bounds.values() for end in pair)
        return self._given_extremes(results, "The lower and the upper bound of each parameter, given the earlier ones.")

    def limit_slopes(self) -> Formula:
        ends = [end for pair in self._bounds.values() for end in pair]
        results = tuple(slope(end, symbol) for end in ends for symbol in self.parameters)
        return self._given_extremes(results, "The derivatives of each of those bounds.")

    def room(self) -> Formula:
        results = (*margins(self.maximum.model.region), *self._gaps)
        doc = "None is negative where the parameters are allowed and make the data possible."
        return self._given_extremes(tuple(each.xreplace(self._change[1]) for each in results), doc)

    def centres(self) -> Formula:
        results = tuple(self._centres.get(symbol, S.NaN) for symbol in self.parameters)
        return Formula((self._x,), results, "The value of each parameter that puts the model's centre or corner at x.")

    def searched(self) -> Formula:
        results = tuple(self._change[0].get(symbol, symbol) for symbol in self.parameters)
        return Formula(self.maximum.model.unknowns, results, "The parameters of the search.")

    def unknowns_at(self) -> Formula:
        results = tuple(unknown.xreplace(self._change[1]) for unknown in self.maximum.model.unknowns)
        return Formula(self.parameters, results, "The unknowns, from the parameters of the search.")

    def joined(self, function: PerPiece) -> Expr:
        """One formula for all the pieces, with the values of the shifts that `stable_logs` introduced."""
        return self._in_parameters(self.joined_in_unknowns(function))

    def joined_in_unknowns(self, function: PerPiece) -> Expr:
        joined = self.maximum.likelihood.joined(function) if len(set(function)) > 1 else function[0]
        with sympy.evaluate(False):
            return joined.xreplace(self._stable[1])

    @property
    def stable_logs(self) -> PerPiece:
        """The logarithms in a form that neither overflows nor underflows."""
        return self._stable[0]

    @cached_property
    def parameters(self) -> tuple[Symbol, ...]:
        """Any that may be held fixed come first, as the bounds of each depend only on those before it."""
        staged = self.maximum.estimators.staged
        return tuple(sorted(self._unordered, key=lambda each: (each not in staged, each not in self._corners)))

    @property
    def _x(self) -> Symbol:
        return self.maximum.model.variable

    @cached_property
    def _change(self) -> tuple[dict[Symbol, Expr], dict[Symbol, Expr]]:
        """A corner whose place depends on several unknowns gets a parameter of its own, in place of one of them.

        These are that parameter in the unknowns, and the replaced unknown in the parameters.
        """
        model = self.maximum.model
        for corner in self.maximum.likelihood.corners:
            constant = corner.as_independent(self._x, as_Add=True)[0]
            present = [unknown for unknown in model.unknowns if constant.has(unknown)]
            for unknown in (
                reversed(present) if len(present) > 1 or not slope(constant, *present or [self._x]).is_number else ()
            ):
                if slope(constant, unknown).is_number and unknown not in self.maximum.estimators.staged:
                    place = Symbol("corner", real=True)
                    return {place: -constant}, {
                        unknown: sympy.expand_mul(unknown - (constant + place) / slope(constant, unknown))
                    }
        return {}, {}

    @cached_property
    def _unordered(self) -> list[Symbol]:
        return [*self._change[0], *(each for each in self.maximum.model.unknowns if each not in self._change[1])]

    def _in_parameters(self, expression: Expr) -> Expr:
        return expression.xreplace(self._change[1])

    @cached_property
    def _stable(self) -> tuple[PerPiece, dict[Expr, Expr]]:
        """log(sum of exponentials) is a shift plus the logarithm of a sum whose largest exponent is zero.

        That holds for any shift, so derivatives may treat it as a constant.
        """
        likelihood, x, shifts = self.maximum.likelihood, self._x, {}
        unknowns, found = likelihood.model.unknowns, []
        for formula, region in zip(likelihood.logs, likelihood.regions, strict=True):
            changes = {}
            for node in formula.atoms(sympy.log):
                inner = node.args[0]
                if inner.is_Add and inner.has(x) and inner.has(*unknowns) and any(map(_grows_fast, inner.atoms(Expr))):
                    if all(region.sign(term, weak=True) == 1 for term in inner.args):
                        parts = [_weight_and_rest(term, x) for term in inner.args]
                        exponents = [_with_loggamma(logarithm(rest, x, unknowns, region)) for _, rest in parts]
                        shifts[shift := Dummy("shift", real=True)] = sympy.Max(*exponents, evaluate=False)
                        scaled = (
                            weight * sympy.exp(power - shift)
                            for (weight, _), power in zip(parts, exponents, strict=True)
                        )
                        changes[node] = shift + sympy.log(Add(*scaled))
            found.append(_with_loggamma(formula.xreplace(changes)))
        return tuple(found), shifts

    @cached_property
    def _logs(self) -> PerPiece:
        free = [*self.maximum.model.unknowns, *self._stable[1]]
        moving_joins = bool(self.maximum.likelihood.joins)
        kept = (each if moving_joins else each.as_independent(*free, as_Add=True)[1] for each in self.stable_logs)
        return tuple(map(self._in_parameters, kept))

    @cached_property
    def _gaps(self) -> tuple[Expr, ...]:
        pieces, unknowns = self.maximum.likelihood.pieces, self.maximum.model.unknowns
        return tuple(gap for gap in (SMALLEST - pieces[0].lower, pieces[-1].upper - LARGEST) if gap.has(*unknowns))

    @cached_property
    def _bounds(self) -> dict[Symbol, tuple[Expr, Expr]]:
        model = self.maximum.model
        gaps = [self._in_parameters(gap) for gap in (*margins(model.region), *self._gaps)]
        if self._gaps:
            gaps += [LARGEST - SMALLEST, *([SMALLEST] if self._x.is_nonnegative else [])]
        symbols = (*((SMALLEST, LARGEST) if self._gaps else ()), *self.parameters)
        region = Region(symbols, tuple(sympy.Gt(gap, 0, evaluate=False) for gap in gaps))
        return {symbol: region.bounds(symbol) for symbol in self.parameters}

    @cached_property
    def _nested(self) -> bool:
        return any(end.has(*self.parameters) for pair in self._bounds.values() for end in pair)

    @cached_property
    def _centres(self) -> dict[Symbol, Expr]:
        likelihood = self.maximum.likelihood
        sums = sorted(
            {part for each in likelihood.logs for term in Add.make_args(each) for part in term.atoms(Add)}, key=str
        )
        found = (self._zero_of(self._in_parameters(each)) for each in (*reversed(sums), *reversed(likelihood.corners)))
        return dict(filter(None, found))

    @cached_property
    def _corners(self) -> list[Symbol]:
        found = (self._zero_of(self._in_parameters(corner)) for corner in self.maximum.likelihood.corners)
        return list(dict(filter(None, found)))

    def _zero_of(self, expression: Expr) -> tuple[Symbol, Expr] | None:
        """The one parameter in a formula that is linear in it, and the value that makes the formula zero at x."""
        present = [symbol for symbol in self._unordered if expression.has(symbol)]
        if len(present) != 1 or not expression.has(self._x) or (rate := slope(expression, present[0])).has(*present):
            return None
        return present[0], -expression.xreplace({present[0]: S.Zero}) / rate

    @cached_property
    def _parts(self) -> list[list[Symbol]]:
        """For each part of a mixture, the parameters that it alone has."""
        found = []
        for formula in self.maximum.likelihood.logs:
            for inner in (node.args[0] for node in formula.atoms(sympy.log) if node.args[0].is_Add):
                terms = [term for term in inner.args if term.has(self._x)]
                for term in terms if len(inner.args) > 1 else ():
                    others = inner - term
                    found.append([each for each in self.parameters if term.has(each) and not others.has(each)])
        mixed = bool(self.maximum.model.components) or len(found) > 1
        return sorted((part for part in found if part), key=str) if mixed else []

    def _given_extremes(self, results: tuple[Expr, ...], doc: str) -> Formula:
        return Formula((*self.parameters, SMALLEST, LARGEST), results, doc)


def _grows_fast(node: Expr) -> bool:
    return bool(isinstance(node, sympy.exp | sympy.factorial) or (node.is_Pow and not node.exp.is_number))


def _weight_and_rest(term: Expr, x: Symbol) -> tuple[Expr, Expr]:
    """A weight may be zero on the edge of the parameter space, so it is kept out of the logarithm."""
    factors = Mul.make_args(term)
    light = [each for each in factors if not each.has(x) and not any(map(_grows_fast, each.atoms(Expr)))]
    return Mul(*light), Mul(*(each for each in factors if each not in light))


def _with_loggamma(expression: Expr) -> Expr:
    """Gamma functions overflow long before their logarithms do."""
    changes = {}
    for node in expression.atoms(sympy.log):
        if isinstance(node.args[0], GAMMA_LIKE):
            factors = Mul.make_args(node.args[0].rewrite(sympy.gamma, piecewise=False))
            powers = [factor.as_base_exp() for factor in factors]
            logs = (
                power * (sympy.loggamma(*base.args) if isinstance(base, sympy.gamma) else sympy.log(base))
                for base, power in powers
            )
            changes[node] = Add(*logs)
    return expression.xreplace(changes)
