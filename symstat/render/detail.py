"""Finishing a worded document: lettering its parts, and cutting it down to its answers."""

import re
from dataclasses import replace
from string import ascii_lowercase

from sympy import And
from sympy.core.relational import Relational

from symstat.document.steps import Chain
from symstat.render import blocks
from symstat.render.blocks import Block, Display, Formula, Heading, Paragraph

DETAILS = ("answers", "normal", "full")
_FULL_STOP = re.compile(r"\.(?: |$)")


def letter_parts(document: tuple[Block, ...]) -> None:
    """Give each part its letter and each reference its text. A title starts afresh."""
    problems: list[list[Block]] = [[]]
    for block in blocks.walk(document):
        if isinstance(block, blocks.Fresh) or (isinstance(block, Heading) and block.level == 1):
            problems.append([])
        problems[-1].append(block)
    for problem in problems:
        leads = [block.lead for block in problem if isinstance(block, Paragraph) and block.lead and block.lead.lettered]
        for index, lead in enumerate(leads):
            lead.letter = f"({ascii_lowercase[index % 26] * (1 + index // 26)})"
        letters = {lead.label: lead.letter for lead in reversed(leads)}
        for phrase in (phrase for block in problem for phrase in blocks.phrases_in(block)):
            for inline in blocks.inlines_in(phrase):
                if isinstance(inline, blocks.Reference):
                    inline.text = letters.get(inline.label, inline.text)


def answers_only(document: tuple[Block, ...]) -> tuple[Block, ...]:
    kept: list[Block] = []
    waiting: blocks.Lead | None = None
    answers: list[Block] = []
    for block in document:
        if isinstance(block, Heading) or (isinstance(block, Paragraph) and block.lead):
            waiting = block.lead if isinstance(block, Paragraph) else None
        follows_answer = isinstance(block, Paragraph) and block.continues and bool(answers)
        answers = _answers(block) or (_proviso(block) if follows_answer else [])
        if answers and waiting:
            first = answers[0]
            opens_paragraph = isinstance(first, Paragraph) and not first.lead
            kept.append(Paragraph(first.content if isinstance(first, Paragraph) and opens_paragraph else (), waiting))
            answers, waiting = answers[opens_paragraph:], None
        kept += answers
    return tuple(kept)


def _answers(block: Block) -> list[Block]:
    match block:
        case blocks.Essential(within):
            return [
                inner for each in within for inner in (_answers(each) if isinstance(each, blocks.Essential) else [each])
            ]
        case Heading() | blocks.Note() | blocks.PageBreak():
            return [block]
        case Display(items):
            results = tuple(blocks.Shown(_result(item.formula)) for item in items if item.formula.framed)
            return [Display(results, continues=True)] if results else []
        case Paragraph(content):
            framed = [each for each in blocks.inlines_in(content) if isinstance(each, Formula) and each.framed]
            if framed and all(isinstance(formula.source, Chain) for formula in framed):
                return [Display(tuple(blocks.Shown(_result(formula)) for formula in framed), continues=True)]
            return [Paragraph(content)] if framed else []
        case blocks.Listing(_, items):
            return [answer for item in items for inner in item for answer in _answers(inner)]
    return []


def _proviso(block: Block) -> list[Block]:
    """The sentence straight after an answer, if it states a condition: without that the answer would be false."""
    sentence: list[blocks.Inline] = []
    for inline in next(blocks.phrases_in(block)):
        stop = _FULL_STOP.search(inline) if isinstance(inline, str) else None
        sentence.append(stop.string[: stop.start() + 1] if stop else inline)
        if stop:
            break
    has_condition = any(isinstance(each, Formula) and isinstance(each.source, Relational | And) for each in sentence)
    return [Paragraph(tuple(sentence), continues=True)] if has_condition else []


def _result(formula: Formula) -> Formula:
    """The chain's head and last line, which are only approximately equal if any link is."""
    chain = formula.source
    relations = {link.relation for link in chain.links} - {"="}
    if len(relations) > 1 or not chain.links:
        return Formula(chain)
    last = replace(chain.links[-1], reason=None, relation=relations.pop() if relations else "=")
    return Formula(replace(chain, links=(last,)))
