"""Exact algebra on a region of parameters: signs, tidying, evaluation at points, size guards and the worker."""

from symstat.algebra import restraints

restraints.install()
