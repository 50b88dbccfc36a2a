"""Models for quantities derived from a sample, in which the sample size is a known constant."""

from collections.abc import Sequence

from sympy import Expr, Symbol

from symstat.algebra.region import Region
from symstat.models.model import Model, Piece
from symstat.sampling.sample import Sample
from symstat.sampling.value import Value


def derived_model(
    sample: Sample, variable: Symbol, pieces: Sequence[Piece], discrete: bool, region: Region | None = None
) -> Model:
    region = region or sample.region
    unknowns = sample.model.unknowns if sample.model else ()
    return Model(
        text="",
        variable=variable,
        discrete=discrete,
        pieces=tuple(pieces),
        unknowns=unknowns,
        known=tuple(symbol for symbol in region.symbols if symbol not in unknowns),
        region=region,
        sample_size=sample.fresh("nN", positive=True, integer=True),
        symbols={symbol.name: symbol for symbol in (variable, *region.symbols)},
        integers=region.integers,
    )


def by_rule(model: Model, function: Expr, region: Region) -> Value | None:
    """The expectation where a rule gives it. A search could take seconds, and another route may be quicker."""
    from symstat.moments.expectation import expectation

    further = sorted(function.free_symbols - {model.variable, *region.symbols}, key=str)
    found = expectation(model, function, region=region.extended(further), by_rule=True)
    if found is None or (found.route == "numeric" and found.value is not None):
        return None
    return Value(found.value, found.conditions, (found,))
