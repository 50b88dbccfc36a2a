"""HTML that needs no network and no script, and the kind of it that Moodle takes."""

import html
import re
from collections.abc import Sequence

from symstat.document.steps import Figure
from symstat.render import blocks
from symstat.render.blocks import Block, Phrase
from symstat.render.displays import Arrangement
from symstat.render.formats.aligned import as_one_formula
from symstat.render.formats.marked_up import MarkedUpWriter
from symstat.render.formats.text import TextWriter
from symstat.render.maths import boxes, mathml
from symstat.render.maths.boxes import Box
from symstat.render.maths.latex import Dialect
from symstat.render.pictures import data_address, drawn

_LONGEST_UNBROKEN = 9
_BEFORE_PUNCTUATION = re.compile(r"<math>(?:(?!</math>).)*</math>[,.;:)]+")


class HtmlWriter(MarkedUpWriter):
    template = "html"
    ems = 43.0

    def write(self, document: Sequence[Block]) -> str:
        body = self.macro("fragment", body=self.sequence(document))
        if self.fragment:
            return body + "\n"
        from symstat.render.fonts import font_face

        headings = (block.content for block in document if isinstance(block, blocks.Heading))
        title = self.escaped(TextWriter.plain(next(headings, ())))
        return self.macro("document", title=title, style=f"{self.style()}\n{font_face()}", body=body) + "\n"

    def style(self) -> str:
        return self.library.text("formats/style.css")

    def escaped(self, text: str) -> str:
        return html.escape(text)

    def inline(self, box: Box) -> str:
        """A browser never breaks a `math` element, so a long formula is several, cut after its signs."""
        parts: list[list[Box]] = [[]]
        for item in boxes.items_of(box):
            parts[-1].append(item)
            if (
                boxes.is_kind(item, "relation", "binary", "comma")
                and self.page.measure(boxes.row(*parts[-1])) > _LONGEST_UNBROKEN
            ):
                parts.append([])
        return "<wbr>".join(f"<math>{mathml.write(boxes.row(*part))}</math>" for part in parts if part)

    def joined(self, parts: list[str]) -> str:
        """A browser would let a line end between a formula and its comma."""
        return _BEFORE_PUNCTUATION.sub(r'<span class="whole">\g<0></span>', "".join(parts))

    def display(self, arrangement: Arrangement) -> str:
        if arrangement.single is not None:
            return self.macro("equation", formula=self._displayed(arrangement.single))
        lines = [
            (self._displayed(line.left), self._displayed(line.right), self.phrase(line.reason), line.reason_below)
            for line in arrangement.lines
        ]
        return self.macro("aligned", lines=lines)

    def _displayed(self, box: Box) -> str:
        """A narrow screen wraps it between the formulas that stand side by side, and then before a relation."""
        formulas: list[list[list[Box]]] = []
        before: Box = boxes.QUAD
        for item in boxes.items_of(box):
            if not formulas or (before == boxes.QUAD and item != boxes.QUAD and formulas[-1][0][0] != boxes.QUAD):
                formulas.append([[]])
            elif boxes.is_kind(item, "relation"):
                formulas[-1].append([])
            formulas[-1][-1].append(item)
            before = item
        written = [
            "<wbr>".join(f'<math displaystyle="true">{mathml.write(boxes.row(*part))}</math>' for part in parts)
            for parts in formulas
        ]
        return "".join(f'<span class="beside">{each}</span>' for each in written) if written[1:] else "".join(written)

    def figure(self, figure: Figure, caption: Phrase) -> str:
        address = data_address(drawn(figure, "svg"), "image/svg+xml")
        description = self.escaped(TextWriter.plain(caption))
        return self.macro("figure", address=address, description=description, caption=self.phrase(caption))


class MoodleWriter(HtmlWriter):
    """A fragment for a page that has MathJax and none of our styles."""

    maths = Dialect()

    def write(self, document: Sequence[Block]) -> str:
        return self.sequence(document) + "\n"

    def escaped(self, text: str) -> str:
        # MathJax looks for its delimiters within one text node, so an element after each keeps them as text.
        return html.escape(text).replace("\\", "<span>\\</span>").replace("$", "<span>$</span>")

    def inline(self, box: Box) -> str:
        return rf"\({html.escape(self.maths.write(box), quote=False)}\)"

    def display(self, arrangement: Arrangement) -> str:
        return rf"<p>\[{html.escape(as_one_formula(arrangement, self.maths, self.page), quote=False)}\]</p>"
