"""The worked solution by maximum likelihood: whole, or part by part for problem sheets."""

from symstat.likelihood.working.comparison import comparison_summary, comparison_working, efficiency_steps
from symstat.likelihood.working.solution import (
    estimator_steps,
    information_steps,
    likelihood_steps,
    standard_error_steps,
    summary,
    target_steps,
    working,
)

__all__ = [
    "comparison_summary",
    "comparison_working",
    "efficiency_steps",
    "estimator_steps",
    "information_steps",
    "likelihood_steps",
    "standard_error_steps",
    "summary",
    "target_steps",
    "working",
]
