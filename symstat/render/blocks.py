"""A worded document before it has a format. Every string in it is plain text."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from symstat.document.steps import Figure


@dataclass(frozen=True)
class Markup:
    """What stood between dollar signs: pieces of text, and the formulas that were put into it."""

    parts: tuple["str | Formula", ...]


@dataclass(frozen=True)
class Cases:
    """Each value, with the words that say where it holds."""

    rows: tuple[tuple["Formula", "Phrase"], ...]


@dataclass(frozen=True)
class Formula:
    """An expression, a `Chain`, `Markup`, `Cases`, or a phrase to be set as one formula."""

    source: Any
    framed: bool = False


@dataclass(frozen=True)
class Styled:
    style: str
    content: "Phrase"


@dataclass
class Reference:
    """The letter of a part, which is known only when the whole document is."""

    label: str
    text: str


Inline = str | Formula | Styled | Reference
Phrase = tuple[Inline, ...]


@dataclass
class Lead:
    """The bold words that open a paragraph."""

    content: Phrase
    lettered: bool = False
    label: str | None = None
    letter: str = ""

    @property
    def phrase(self) -> Phrase:
        """With its letter and its full stop."""
        last = self.content[-1] if self.content else "."
        stop = () if isinstance(last, str) and last[-1] in ".?!:" else (".",)
        return (*((self.letter + " " * bool(self.content),) if self.letter else ()), *self.content, *stop)


@dataclass
class Paragraph:
    content: Phrase
    lead: Lead | None = None
    continues: bool = False
    """Whether it only carries on after a display."""


@dataclass(frozen=True)
class Heading:
    level: int
    content: Phrase


@dataclass(frozen=True)
class Shown:
    """One formula of a display, with the worded reason of each link if it is a chain."""

    formula: Formula
    reasons: tuple[Phrase, ...] = ()


@dataclass(frozen=True)
class Display:
    items: tuple[Shown, ...]
    punctuation: str = ""
    continues: bool = False


@dataclass(frozen=True)
class Listing:
    numbered: bool
    items: tuple[tuple["Block", ...], ...]


@dataclass(frozen=True)
class Note:
    kind: str
    blocks: tuple["Block", ...]


@dataclass(frozen=True)
class Essential:
    """Blocks that are kept at every level of detail."""

    blocks: tuple["Block", ...]


@dataclass(frozen=True)
class Verbatim:
    text: str


@dataclass(frozen=True)
class Tabular:
    header: tuple[Phrase, ...]
    rows: tuple[tuple[Phrase, ...], ...]


@dataclass(frozen=True)
class Facts:
    pairs: tuple[tuple[Phrase, Phrase], ...]


@dataclass(frozen=True)
class Picture:
    figure: Figure
    caption: Phrase = ()


@dataclass(frozen=True)
class PageBreak:
    pass


@dataclass(frozen=True)
class Fresh:
    """Shows nothing. Parts are lettered from (a) again."""


Block = (
    Fresh
    | Paragraph
    | Heading
    | Display
    | Listing
    | Note
    | Essential
    | Verbatim
    | Tabular
    | Facts
    | Picture
    | PageBreak
)


def inlines_in(phrase: Phrase) -> Iterator[Inline]:
    for inline in phrase:
        yield inline
        if isinstance(inline, Styled):
            yield from inlines_in(inline.content)


def phrases_in(block: Block) -> Iterator[Phrase]:
    """The block's own words, without those of the blocks within it."""
    match block:
        case Paragraph(content, lead):
            yield from (content, lead.content if lead else ())
        case Heading(_, content) | Picture(_, content):
            yield content
        case Display(items):
            yield from (reason for item in items for reason in item.reasons)
        case Tabular(header, rows):
            yield from (cell for line in (header, *rows) for cell in line)
        case Facts(pairs):
            yield from (phrase for pair in pairs for phrase in pair)


def walk(blocks: tuple[Block, ...]) -> Iterator[Block]:
    """Every block in reading order, those within others included."""
    for block in blocks:
        yield block
        if isinstance(block, Note | Essential):
            yield from walk(block.blocks)
        elif isinstance(block, Listing):
            yield from (inner for item in block.items for inner in walk(item))
