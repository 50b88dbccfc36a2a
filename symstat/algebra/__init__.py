"""Exact algebra on a region of parameters: signs, tidying, evaluation at points, size guards and the worker."""

from symstat.algebra import huge_numbers

huge_numbers.install()
