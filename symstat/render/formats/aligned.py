"""A whole display as one LaTeX formula, reasons included, for MathJax and KaTeX."""

import re
from dataclasses import replace

from symstat.render.blocks import Phrase
from symstat.render.displays import Arrangement, Page
from symstat.render.formulas import phrase_box
from symstat.render.maths.latex import Dialect


def as_one_formula(arrangement: Arrangement, maths: Dialect, page: Page) -> str:
    maths = replace(maths, displayed=True)
    if arrangement.single is not None:
        return maths.write(arrangement.single)
    rows = []
    for line in arrangement.lines:
        formula = f"{maths.write(line.left)} &{maths.write(line.right)}".strip()
        room = arrangement.room_below if line.reason_below else arrangement.reason_room
        reasons = [maths.write(phrase_box(part)) for part in _wrapped(line.reason, room, page)]
        if line.reason_below or not reasons:
            rows += [formula, *(rf"&\qquad {reason}" for reason in reasons)]
        else:
            rows += [f"{formula} && {reasons[0]}", *(f"& && {reason}" for reason in reasons[1:])]
    return "\\begin{aligned}\n" + " \\\\\n".join(rows) + "\n\\end{aligned}"


def _wrapped(reason: Phrase, room: float, page: Page) -> list[Phrase]:
    """Words within a formula do not wrap by themselves."""
    lines: list[Phrase] = []
    for part in reason:
        for word in re.findall(r" ?[^ ]+| ", part) if isinstance(part, str) else [part]:
            may_break = not isinstance(word, str) or (word[0] == " " and word != " ")
            if not lines or (may_break and page.measure_words((*lines[-1], word)) > room):
                lines.append((word.lstrip() if isinstance(word, str) else word,))
            elif isinstance(word, str) and isinstance(last := lines[-1][-1], str):
                lines[-1] = (*lines[-1][:-1], last + word)
            else:
                lines[-1] += (word,)
    return lines
