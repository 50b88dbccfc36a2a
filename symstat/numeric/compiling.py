"""Turn printed formulas into functions."""

import decimal
import re
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from decimal import Decimal
from functools import lru_cache, partial, wraps
from typing import Any

import numpy as np
from sympy import Expr, Integral, Piecewise, S, Sum, Symbol

from symstat import limits
from symstat.algebra.clock import time_limit
from symstat.algebra.evaluate import true_at, value_at
from symstat.algebra.roots import Root
from symstat.errors import SymstatError
from symstat.numeric.printing import Formula, print_formula
from symstat.numeric.runtime.accuracy import Floats, Formulae, Long, Tracked, exactly, stacked
from symstat.numeric.runtime.decimals import LONG_FUNCTIONS
from symstat.numeric.runtime.unclosed import SOLVERS

_patience: ContextVar[list[float]] = ContextVar("patience")

_FLOAT_DIGITS = 15
_HAS_LONG_FORM = {*LONG_FUNCTIONS, "abs", "zeta", "pi", "e", "euler_gamma", "where", "inf", "nan", "equal", "not_equal"}
_FLOAT_CONSTANT = re.compile(r"\d\.\d")

compiling_limit = partial(time_limit, limits.DERIVING_SECONDS, "Preparing this model's formulas")
"""Formulas are derived when first needed, which is after the limit on deriving has ended."""


class Formulas:
    """A model's functions as attributes, each derived and compiled when first used."""

    def __init__(self, makers: Mapping[str, Callable[[], Formula]]) -> None:
        self._makers = makers

    def __getattr__(self, name: str) -> Formulae:
        if name.startswith("_") or name not in self._makers:
            raise AttributeError(name)
        with compiling_limit():
            function = vars(self)[name] = compiled(name, self._makers[name]())
        return function


def compiled(name: str, formula: Formula) -> Formulae:
    printed = print_formula(name, formula)
    namespace: dict[str, Any] = {"np": np, "Any": Any, **{each.__name__: each for each in (exactly, *SOLVERS)}}
    namespace |= {called: _numerically(*part) for called, part in printed.foreign.items()}
    if "special." in printed.source:
        from scipy import special

        namespace["special"] = special
    # The source is the printer's own: of a user's text it holds only cleaned names and quoted strings.
    exec(compile(printed.source, f"<symstat {name}>", "exec"), namespace)
    function: Formulae = namespace[name]
    called = set(re.findall(r"\b(?:np|special)\.(\w+)", printed.source))
    slow = printed.foreign or "    def " in printed.source
    if called <= _HAS_LONG_FORM and not slow and not _FLOAT_CONSTANT.search(printed.source):
        return function

    @wraps(function)
    def with_any_function(*arguments: Any) -> Sequence[Any]:
        """Where long decimals lack a function or a constant, mpmath stands in for them."""
        if not any(isinstance(argument, Long) for argument in arguments):
            return function(*arguments)
        point = {symbol: str(Long.of(value).value) for symbol, value in zip(formula.arguments, arguments, strict=True)}
        digits = 18 if slow else decimal.getcontext().prec
        return [_long_value(S(result), point, digits) for result in formula.results]

    return with_any_function


@contextmanager
def limited_patience() -> Iterator[None]:
    """Within this, only so much time is spent on integrals and series that floats could not settle."""
    token = _patience.set([limits.SLOW_NUMERICS_SECONDS])
    try:
        yield
    finally:
        _patience.reset(token)


@time_limit(limits.DERIVING_SECONDS, "Computing one value of this model")
def _in_time(expression: Expr, point: Mapping[Symbol, Any], digits: int) -> Any:
    left = _patience.get(None)
    if left is None or not expression.has(Integral, Sum, Root):
        return value_at(expression, point, digits)
    if left[0] < 0:
        raise SymstatError(
            "limit",
            "The model's integrals or series have no closed form, and are too slow to compute for these data. "
            "Try matching other statistics, or data in units nearer to 1.",
        )
    start = time.thread_time()
    value = value_at(expression, point, digits)
    left[0] -= time.thread_time() - start
    return value


def _long_value(expression: Expr, point: dict[Symbol, str], digits: int) -> Long:
    point = {symbol: text.lower().replace("infinity", "inf") for symbol, text in point.items()}
    if isinstance(expression, Piecewise):
        expression = next((formula for formula, where in expression.args if true_at(where, point)), S.NaN)
    if expression is S.Infinity:
        return Long(Decimal("inf"))
    value = _in_time(expression, point, digits)
    number = Decimal("nan" if value is None else str(value))
    return Long(number, Decimal(0) if value is None else abs(number).scaleb(1 - digits))


def _numerically(expression: Expr, symbols: tuple[Symbol, ...]) -> Callable[..., Any]:
    """An integral, a sum, a root or a rare function, evaluated point by point."""

    @lru_cache(maxsize=4096)
    def at(*point: float) -> float:
        finite = all(map(np.isfinite, point))
        value = _in_time(expression, dict(zip(symbols, point, strict=True)), _FLOAT_DIGITS) if finite else None
        return np.nan if value is None else float(value)

    def function(*arguments: Any) -> Any:
        plain = [each.value if isinstance(each, Tracked) else each for each in arguments]
        values = np.vectorize(at, otypes=[float])(*plain)[()] if plain else np.float64(at())
        return Tracked(values, 1e-14 * abs(values)) if any(isinstance(each, Tracked) for each in arguments) else values

    return function


@compiling_limit()
def vectorised(arguments: Sequence[Symbol], expressions: Sequence[Expr]) -> Callable[..., tuple[Floats, ...]]:
    """The expressions as one function of arrays, in plain floats. No power may have a negative base."""
    function = compiled("vectorised", Formula(tuple(arguments), tuple(expressions), density=True))

    @np.errstate(all="ignore")
    def on_arrays(*given: Any) -> tuple[Floats, ...]:
        arrays = [np.asarray(each, dtype=float) for each in given]
        return tuple(stacked(function(*arrays), np.broadcast_shapes(*(array.shape for array in arrays))))

    return on_arrays
