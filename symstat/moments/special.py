"""Bessel functions, in elementary terms where their order is half an odd number."""

import sympy
from sympy import Add, Expr, S, factorial, pi, sqrt

from symstat.algebra.region import Region
from symstat.moments.form import raised

_HIGHEST_ORDER = 30


def _is_elementary(order: Expr) -> bool:
    return bool(order.is_Rational and order.q == 2 and abs(order) < _HIGHEST_ORDER)


def bessel_k(order: Expr, z: Expr, region: Region) -> Expr:
    if not _is_elementary(order):
        return sympy.besselk(order, z)
    m = int(abs(order) - S.Half)
    terms = (factorial(m + j) / (factorial(j) * factorial(m - j)) / (2 * z) ** j for j in range(m + 1))
    return sqrt(pi / 2) * raised(z, -S.Half, region) * sympy.exp(-z) * Add(*terms)


def bessel_i(order: Expr, z: Expr, region: Region) -> Expr:
    if not _is_elementary(order) or order < -1:
        return sympy.besseli(order, z)
    lower, higher = sympy.cosh(z), sympy.sinh(z)
    for j in range(int(order + S.Half)):
        lower, higher = higher, lower - (2 * j + 1) * higher / z
    return sqrt(2 / pi) * raised(z, -S.Half, region) * lower
