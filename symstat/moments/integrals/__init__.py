"""The rules for integrals, in the order in which a lecturer would try them."""

from symstat.moments import reductions
from symstat.moments.integrals import elementary, kernels, substitution
from symstat.moments.task import Rule

RULES: tuple[Rule, ...] = (
    kernels.complete,
    elementary.term_by_term,
    reductions.components,
    reductions.symmetry,
    substitution.centring,
    reductions.pieces,
    kernels.incomplete,
    elementary.partial_gaussian,
    elementary.arctangents,
    elementary.trigonometric_products,
    substitution.substitutions,
    reductions.linearity,
    elementary.partial_fractions,
    reductions.logarithms,
    substitution.last_resorts,
    elementary.chain_rule,
    elementary.by_parts,
    elementary.factorising,
    elementary.split_at_zero,
)
