"""The order in which a person writes terms and factors, and what goes above a fraction's line or under a root."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import sympy
from sympy import Add, Expr, Mul, Rational, S

from symstat.document import symbols
from symstat.render.maths.letters import LETTERS

Power = tuple[Expr, Expr]

_VARIABLES = ("x", "y")
_LETTER_LIKE = (symbols.Rounded, symbols.Hat, symbols.Subscripted, symbols.SampleMax, symbols.SampleMin, sympy.Indexed)
_OPEN_ENDED = (sympy.Sum, sympy.Integral, sympy.Product, sympy.Limit, symbols.SampleSum, symbols.SampleProduct)
# Factors go in this order, as in 2π C(m, x) nθ θ^x (1 − θ) x^θ e^(−x) Γ(α) √n log x ∑.
_NUMBER, _CHOICE, _LETTER, _LETTER_POWER, _BRACKET, _LATE_POWER, _EXPONENTIAL, _FUNCTION, _ROOT, _LOG, _LAST = range(11)


def is_subtracted(term: Expr) -> bool:
    first = term.args[0] if term.is_Mul else term
    return bool(first.is_Number and first.is_extended_negative)


@lru_cache(maxsize=4096)
def ordered_terms(total: Expr) -> tuple[Expr, ...]:
    """Falling powers, unless that opens with a minus: θ² + θ + 1, but 1 + θ − θ², and 1 + e^x."""
    terms = sorted(total.args, key=_term_key)
    if len(terms) == 2 and _reads_better_second(*terms):
        terms.reverse()
    if is_subtracted(terms[0]):
        rising = sorted(terms, key=lambda term: (not term.is_Number, _term_key(term)[1], _degree(term)))
        terms = terms if is_subtracted(rising[0]) else rising
    first = next((index for index, term in enumerate(terms) if not is_subtracted(term)), 0)
    return terms[first], *terms[:first], *terms[first + 1 :]


def _reads_better_second(first: Expr, second: Expr) -> bool:
    """As in 1 + e^x, 1 + 1/k, 1 + αx and μ + σ²/2."""
    if second.is_Number:
        is_quotient = any(_is_reciprocal(_power(factor)[1], False) for factor in Mul.make_args(first))
        is_slope = first.is_Mul and _holds_variable(first) and len(first.free_symbols) > 1
        return second is S.One and (is_quotient or is_slope or _rank(*_power(first)) == _EXPONENTIAL)
    return not first.as_coeff_Mul()[0].is_Integer and second.as_coeff_Mul()[0].is_Integer


def common_denominator(total: Expr) -> int:
    """The whole number that divides every term, as in a/2 + b/2; else 1."""
    denominators = {getattr(term.as_coeff_Mul()[0], "q", 1) for term in total.args}
    has_fractions = any(
        _is_reciprocal(_power(factor)[1], True) for term in total.args for factor in Mul.make_args(term)
    )
    return int(denominators.pop()) if len(denominators) == 1 and not has_fractions else 1


@dataclass(frozen=True)
class Quotient:
    """±(above / below) √(root_above / root_below), each part a product in the order of writing."""

    negative: bool
    above: list[Power]
    below: list[Power]
    root_above: list[Power]
    root_below: list[Power]


def as_quotient(product: Expr) -> Quotient:
    """SymPy splits roots and clears them from denominators; this joins them again, so √2/(2√π) is 1/√(2π)."""
    factors = _powers(product)
    coefficient = Rational(1)
    above: list[Power] = []
    below: list[Power] = []
    root_above: list[Power] = []
    root_below: list[Power] = []
    for base, exponent in factors:
        if base.is_Rational and exponent is S.One:
            coefficient *= base
        elif base.is_Number and exponent is S.One and is_subtracted(base):
            coefficient = -coefficient
            above.append((-base, S.One))
        elif base is not S.Exp1 and exponent.is_Rational and exponent.q == 2 and abs(exponent.p) == 1:
            for inner, power in _radicand(base):
                is_below = _is_reciprocal(power, alone=True)
                (root_above if is_below == (exponent.p < 0) else root_below).append(
                    (inner, -power if is_below else power)
                )
        elif base is not S.Exp1 and _is_reciprocal(exponent, alone=len(factors) == 1):
            below.append((base, -exponent))
        else:
            above.append((base, exponent))
    for base, _ in [power for power in root_above if power[0].is_Integer and power[0].p > 0]:
        if (shared := sympy.igcd(base.p, coefficient.q)) > 1:
            root_above.remove((base, S.One))
            root_above += _whole(base.p // shared)
            root_below += _whole(shared)
            coefficient *= shared
    above += _whole(abs(coefficient.p))
    below += _whole(coefficient.q)
    parts = (sorted(part, key=_factor_key) for part in (above, below, root_above, root_below))
    return Quotient(coefficient.p < 0, *parts)


def _powers(product: Expr) -> list[Power]:
    """The factors with each base once, as x^(k+1) for x·x^k, and with −(a + b) for (−a − b)."""
    exponents: dict[Expr, Expr] = {}
    numbers: list[Power] = []
    for factor in Mul.make_args(product):
        base, exponent = _power(factor)
        if base.is_Add and exponent.is_Integer and all(map(is_subtracted, base.args)):
            base = -base
            numbers.append((S.NegativeOne**exponent, S.One))
        if base.is_Number:
            numbers.append((base, exponent))
        else:
            exponents[base] = exponents[base] + exponent if base in exponents else exponent
    return numbers + _regrouped([power for power in exponents.items() if power[1] is not S.Zero])


def _radicand(base: Expr) -> list[Power]:
    """Its factors, so that √(a/b)/√n can be one root."""
    powers = [_power(factor) for factor in Mul.make_args(base)]
    is_quotient = any(_is_reciprocal(power, alone=True) for _, power in powers)
    is_plain = not any(inner.is_Number or not power.is_Integer for inner, power in powers)
    return powers if is_quotient and is_plain else [(base, S.One)]


def _regrouped(powers: list[Power]) -> list[Power]:
    """A mean times a number is a sum over n, as in −n/∑ log Xᵢ; and beside a root, θ^(5/2) is θ²√θ."""
    if len(powers) == 1:
        base, exponent = powers[0]
        if isinstance(base, symbols.SampleMean) and not _is_letter(base) and exponent in (1, -1):
            return [(symbols.SampleSum(*base.args), exponent), (base.args[2], -exponent)]
    halves = [power for power in powers if power[1].is_Rational and power[1].q == 2 and power[0] is not S.Exp1]
    if not any(abs(exponent.p) == 1 for _, exponent in halves):
        return powers
    regrouped = [power for power in powers if power not in halves]
    for base, exponent in halves:
        half = S.Half if exponent.p > 0 else -S.Half
        regrouped += [(base, half)] if exponent == half else [(base, exponent - half), (base, half)]
    return regrouped


def stands_beside(power: Power) -> bool:
    base, exponent = power
    if isinstance(base, symbols.Observed):
        return stands_beside((base.args[0], exponent))
    return exponent is S.One and (base.is_Matrix or isinstance(base, (*_OPEN_ENDED, symbols.Between, sympy.Piecewise)))


def with_root(powers: list[Power], radicand: list[Power]) -> list[Power]:
    """The factors, with one root of the radicand's in its place among them."""
    if not radicand:
        return powers
    factors = [base**exponent for base, exponent in radicand]
    return sorted([*powers, (factors[0] if len(factors) == 1 else symbols.Times(*factors), S.Half)], key=_factor_key)


def _whole(number: int) -> list[Power]:
    return [] if number == 1 else [(sympy.Integer(number), S.One)]


def _power(factor: Expr) -> Power:
    if isinstance(factor, sympy.exp):
        return S.Exp1, factor.args[0]
    return (factor.base, factor.exp) if factor.is_Pow else (factor, S.One)


def _is_reciprocal(exponent: Expr, alone: bool) -> bool:
    return all(map(is_subtracted, Add.make_args(exponent))) and (exponent.is_Number or not alone)


def _is_letter(base: Expr) -> bool:
    if isinstance(base, symbols.Observed):
        return _is_letter(base.args[0])
    if isinstance(base, symbols.SampleMean):
        return bool(base.args[0] == base.args[1])
    return bool(base.is_Symbol or isinstance(base, _LETTER_LIKE))


def _holds_variable(expression: Expr) -> bool:
    if isinstance(expression, symbols.SampleMean | symbols.SampleSum | symbols.Expect | symbols.Variance):
        return False
    return expression.name in _VARIABLES if expression.is_Symbol else any(map(_holds_variable, expression.args))


def as_distance(difference: Expr) -> Expr:
    """Within bars, the variable comes first: |x − μ|."""
    is_reversed = difference.is_Add and any(is_subtracted(term) and _holds_variable(term) for term in difference.args)
    is_mixed = any(not is_subtracted(term) and _holds_variable(term) for term in Add.make_args(difference))
    return -difference if is_reversed and not is_mixed else difference


def _is_shifted_variable(total: Expr) -> bool:
    """As in x(x − 1)θ^x, where it stays with the variable."""
    _, rest = total.as_coeff_Add()
    return bool(rest.is_Symbol and rest.name in _VARIABLES)


def _rank(base: Expr, exponent: Expr) -> int:
    if base is S.Exp1:
        return _EXPONENTIAL
    if exponent is S.Half:
        return _ROOT
    if base.is_Number or base.is_NumberSymbol:
        return _NUMBER if exponent.is_Number or base.is_Number else _LETTER_POWER
    if _is_letter(base):
        return _LETTER if exponent.is_Number else _LATE_POWER if _name_key(base)[0] == "3" else _LETTER_POWER
    if base.is_Add and exponent is S.One and _is_shifted_variable(base):
        return _LETTER
    if base.is_Add and _holds_variable(base):
        return _LATE_POWER
    if base.is_Add or base.is_Mul or isinstance(base, symbols.Plus | symbols.Bracketed):
        return _BRACKET
    if isinstance(base, symbols.Observed):
        return _rank(base.args[0], exponent)
    if isinstance(base, (*_OPEN_ENDED, symbols.SampleMean)):
        return _LAST
    return _CHOICE if isinstance(base, sympy.binomial) else _LOG if isinstance(base, sympy.log) else _FUNCTION


@lru_cache(maxsize=4096)
def _name_key(expression: Any) -> str:
    """Constants and counts (a to r), then Greek letters, then variables (s to z): nθ, aθ, λx, μt."""
    if expression.is_Symbol:
        if expression.name == "n":
            return "1"
        stem = expression.name.split("_")[0].rstrip("0123456789")
        return f"{2 if stem in LETTERS else 1 if stem.lower() < 's' else 3}{expression.name.lower()}"
    if expression.is_Rational:
        return f"0{abs(expression.p):012}/{expression.q}"
    parts = sorted(map(_name_key, expression.args), reverse=True) if expression.is_Add or expression.is_Mul else None
    return " ".join(parts or map(_name_key, expression.args)) or f"0~{type(expression).__name__}"


def _factor_key(power: Power) -> tuple[Any, ...]:
    base, exponent = power
    rank = _rank(base, exponent)
    is_plain_number = base.is_Number and exponent is S.One
    size = len(base.args) + sum(map(_degree, base.args)) if base.is_Add else 0
    return rank, not is_plain_number, size, _name_key(base)


def _degree(term: Expr) -> float:
    powers = map(_power, Mul.make_args(term))
    return float(sum(power.p / power.q for base, power in powers if power.is_Rational and not base.is_number))


def _term_key(term: Expr) -> tuple[Any, ...]:
    powers = sorted((_power(factor) for factor in Mul.make_args(term) if not factor.is_Number), key=_factor_key)
    latest = max((_rank(*power) for power in powers), default=_NUMBER)
    group = 0 if latest <= _LATE_POWER else 2 if latest == _LAST else 1
    # In a sum a parameter comes before a count: α + k.
    keys = [(_name_key(base), -power.p / power.q if power.is_Rational else 0) for base, power in powers]
    names = sorted((name[0] != "2", name, power) for name, power in keys)
    return term.is_Number, group, -_degree(term) if group == 0 else 0, names
