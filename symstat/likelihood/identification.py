"""Whether different values of the unknowns give different likelihoods."""

from collections.abc import Iterator

from sympy import Expr, Rational, S

from symstat.algebra.text import as_text
from symstat.errors import SymstatError
from symstat.estimation.identification import folding, independent
from symstat.likelihood.function import Likelihood
from symstat.likelihood.peaks import natural_parameters
from symstat.models.model import Piece

_FRACTIONS = tuple(Rational(top, 23) for top in (7, 16, 3, 12, 20, 9, 1, 14, 5, 18, 22))


def refuse_unidentified(likelihood: Likelihood) -> None:
    model = likelihood.model
    unknowns = model.unknowns
    kept: list[Expr] = []
    for feature in _features(likelihood):
        if independent([*kept, feature], unknowns, model.region):
            kept.append(feature)
        if len(kept) == len(unknowns):
            break
    else:
        names = " and ".join(map(as_text, unknowns))
        cause = f"depends on {names} only through fewer combinations of them" if kept else f"does not depend on {names}"
        raise SymstatError(
            "not-identified",
            f"The likelihood {cause}, so it has no single highest point. Write the model with fewer unknowns, "
            f"or declare one as known (known {as_text(unknowns[-1])}).",
        )
    natural = None if likelihood.moving else natural_parameters(likelihood, unknowns)
    if natural and (fold := folding(natural, unknowns, model.region)) is not None:
        raise SymstatError(
            "not-identified",
            f"Values on the two sides of {as_text(fold)} = 0 give the same distribution, so the likelihood has two "
            f"equally high peaks. Add a range that keeps to one side, such as {as_text(fold)} > 0.",
        )


def _features(likelihood: Likelihood) -> Iterator[Expr]:
    """Functions of the unknowns that the distribution determines: where its pieces end, and its height along them."""
    x, discrete = likelihood.model.variable, bool(likelihood.model.discrete)
    for piece in likelihood.pieces:
        yield from (piece.lower, piece.upper)
    for piece in likelihood.pieces:
        yield from (piece.formula.xreplace({x: place}) for place in _places(piece, discrete))


def _places(piece: Piece, discrete: bool) -> list[Expr]:
    lower, upper = piece.lower, piece.upper
    width = upper - lower
    if discrete:
        steps = [S(step) for step in range(min(len(_FRACTIONS), width + 1 if width.is_Integer else len(_FRACTIONS)))]
    else:
        steps = [fraction * (4 if width.is_infinite or width is S.NaN else width) for fraction in _FRACTIONS]
    if not lower.is_infinite:
        return [lower + step for step in steps]
    return [(2 if upper.is_infinite else upper) - step for step in steps]
