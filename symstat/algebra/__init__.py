"""Exact algebra on a region of parameters: signs, tidying, evaluation at points, size guards and the worker."""
