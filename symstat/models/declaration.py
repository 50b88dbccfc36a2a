"""What a declaration says, in plain real symbols, before its ranges are known."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from sympy import Expr, Symbol
from sympy.core.relational import Relational

from symstat.models.model import Generating, Piece


@dataclass(frozen=True)
class Need:
    """A range that the family, the support or the weights imply. `reason` ends the refusal where it cannot be met."""

    relation: Relational
    reason: str


@dataclass(frozen=True)
class Law:
    """One distribution: pieces in any order, a generating function, or weighted parts."""

    discrete: bool | None
    pieces: tuple[Piece, ...] = ()
    generating: Generating | None = None
    parts: tuple[tuple[Expr, "Law"], ...] = ()
    needs: tuple[Need, ...] = ()
    integers: frozenset[Symbol] = frozenset()
    family: str | None = None
    family_arguments: Mapping[str, Expr] = field(default_factory=dict)
    variances: tuple[Expr, ...] = ()
    """The arguments that were given as a variance."""

    def walk(self) -> Iterator["Law"]:
        yield self
        for _, part in self.parts:
            yield from part.walk()

    def expressions(self) -> Iterator[Expr]:
        for law in self.walk():
            for piece in law.pieces:
                yield from (piece.formula if piece.cdf is None else piece.cdf, piece.lower, piece.upper)
            yield from (weight for weight, _ in law.parts)
            if law.generating:
                yield law.generating.formula


@dataclass(frozen=True)
class Declaration:
    text: str
    variable: Symbol
    law: Law
    parameters: tuple[Symbol, ...]
    """In the order in which they are to be reported."""
    known: frozenset[Symbol] = frozenset()
    ranges: tuple[Relational, ...] = ()
    """As the user stated them."""
    integers: frozenset[Symbol] = frozenset()
    defined: Mapping[str, Expr] = field(default_factory=dict)
    """Names that were given a value, which has replaced them."""
    assumed: tuple[Relational, ...] = ()
    """Ranges that were not stated, and without which the formula is no distribution."""
