"""Derivatives, several times quicker than `sympy.diff` on the sums, products and powers that most moments are."""

from functools import lru_cache

import sympy
from sympy import Add, Expr, Mul, S, Symbol


@lru_cache(maxsize=8192)
def slope(expression: Expr, symbol: Symbol) -> Expr:
    """The derivative, untidied."""
    if expression == symbol:
        return S.One
    if expression.is_Atom or symbol not in expression.free_symbols:
        return S.Zero
    parts = expression.args
    if expression.is_Add:
        return Add(*(slope(term, symbol) for term in parts))
    if expression.is_Mul:
        changing = ((i, slope(factor, symbol)) for i, factor in enumerate(parts))
        return Add(*(Mul(*parts[:i], change, *parts[i + 1 :]) for i, change in changing if change is not S.Zero))
    if expression.is_Pow and not expression.exp.has(symbol):
        return Mul(expression.exp, expression.base ** (expression.exp - 1), slope(expression.base, symbol))
    if isinstance(expression, sympy.exp | sympy.log | sympy.gamma):
        return expression.fdiff() * slope(parts[0], symbol)
    try:
        return expression.diff(symbol)
    except (ValueError, NotImplementedError):  # SymPy knows no formula, so it is taken numerically
        return sympy.Derivative(expression, symbol)
