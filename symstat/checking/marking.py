"""Working through a text in order, keeping what is true and what its writer believes."""

import re
import time
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import groupby

from sympy import Expr, Rational

from symstat import limits
from symstat.checking import beliefs, givens, suppositions, words
from symstat.checking.decimals import Results, whole_decimal
from symstat.checking.diagnosis import diagnosed
from symstat.checking.estimators import at_estimate
from symstat.checking.judging import Judge, Judgement, reason
from symstat.checking.passages import Passage
from symstat.checking.reader import Met, Reader
from symstat.checking.record import FROM_BEST_TO_WORST, Finding
from symstat.checking.setting import FAILURES, Unsettled
from symstat.checking.statements import Spoken, Statement, components, interval_head, is_interval, parsed, statement_of
from symstat.checking.suppositions import after_equation
from symstat.checking.views import Link
from symstat.checking.world import World
from symstat.document.steps import Step
from symstat.errors import SymstatError
from symstat.notation import tree
from symstat.notation.tree import Node, NotationError

_MOST_BELIEFS = 10
_NEIGHBOURS = 20


@dataclass
class Chain:
    head: Node
    last: Node
    met: Met = Met(0)
    sign: str = "="
    """How its last side is claimed to stand to its head."""
    is_at_estimate: bool = False
    broken_at: int | None = None
    """The line of the mistake since which it no longer has the value of its head."""
    values: list[Expr] = field(default_factory=list)


@dataclass(frozen=True)
class Belief:
    world: World
    line: int


class Marker:
    """Marks the passages that are about one model."""

    def __init__(self, world: World, source: str) -> None:
        self.world = world
        self.source = source
        self.line_starts = [match.end() for match in re.finditer("^", source, re.MULTILINE)]
        self.method = world.method
        self.beliefs: list[Belief] = []
        self.gaps: list[tuple[Expr, int]] = []
        self.results = Results()
        self.chain: Chain | None = None
        self.level: Expr | None = None
        self.interval: tuple[int, Node | None] | None = None
        """The sentence whose words announced an interval, and what it is for."""
        self.after_equation = False
        self.deadline = 0.0
        self.read_to = 0

    def line_of(self, place: int) -> int:
        return bisect_right(self.line_starts, place)

    def findings(self, passages: Sequence[Passage]) -> Iterator[Finding]:
        for _, sentence in groupby(passages, lambda passage: passage.sentence):
            written = list(sentence)
            later = [not suppositions.comes_first(each, self.world, written[:at][-_NEIGHBOURS:]) for at, each in enumerate(written)]
            ordered = sorted(enumerate(written), key=lambda each: later[each[0]])
            found = [(position, list(self._passage(passage))) for position, passage in ordered]
            yield from (finding for _, findings in sorted(found, key=lambda each: each[0]) for finding in findings)

    def _passage(self, passage: Passage) -> Iterator[Finding]:
        self._follow_method(passage)
        self.deadline = time.monotonic() + limits.STEP_SECONDS
        first_sign = passage.span.start + max(0, passage.text.find(passage.signs[0]) if passage.signs else 0)
        try:
            statement = self._statement(passage)
        except NotationError as refusal:
            if passage.signs or self.interval and any(sign in passage.text for sign in ("±", "pm", "+/-", ",")):
                self.chain = None
                lines = {self.line_of(first_sign), self.line_of(refusal.span.start)}
                yield from (Finding(line, "unreadable", passage.text, notes=(_why(refusal),)) for line in sorted(lines))
            return
        if statement is not None:
            yield from self._links(passage, statement)

    def _follow_method(self, passage: Passage) -> None:
        """A hat means the estimator of the method that was named last, unless the caller has said which."""
        end = max(self.read_to, passage.span.end)
        named = words.method_named(self.source[self.read_to : end]) if self.world.setting.model else None
        self.read_to = end
        if named and self.method is None:
            self._set_method(named)

    def _set_method(self, method: str) -> None:
        if method != (self.world.method or "moments"):
            hats = self.world.setting.without_hats
            self._change(lambda world: replace(world, estimators={}, facts={k: v for k, v in world.facts.items() if k not in hats}))
        self._change(lambda world: replace(world, method=method))

    def _change(self, change: Callable[[World], World | None]) -> None:
        """In truth and in every belief."""
        self.world = change(self.world) or self.world
        for position, belief in enumerate(self.beliefs):
            with suppress(*FAILURES):
                self.beliefs[position] = replace(belief, world=change(belief.world) or belief.world)

    def _statement(self, passage: Passage) -> Statement | None:
        if passage.level is not None:
            self.level = Rational(passage.level) if passage.level else self.level
            self.interval = passage.sentence, None
        if self.interval is None or self.interval[0] != passage.sentence:
            self.interval = None
            return statement_of(passage, self.world) if passage.signs else None
        statement = statement_of(passage, self.world) if passage.signs else Statement((parsed(passage, self.world),), (), ())
        first, target = statement.sides[0], self.interval[1]
        if target is None and passage.lead[-1:] == ["mean"] or "mean" in passage.lead[-3:]:
            target = tree.Accent("bar", tree.Name("X", "X", span=passage.span), span=passage.span)
        if first is not None and not is_interval(first):
            if passage.level is None or passage.lead[-1:] not in (["for"], ["of"]):
                return statement if passage.signs else None
            self.interval = passage.sentence, first
            if not passage.signs or not is_interval(statement.sides[1] or first):
                return statement if passage.signs else None
            first, target = None, first
        self.interval, head = None, interval_head(passage.span, target)
        if first is None:
            return replace(statement, sides=(head, *statement.sides[1:]), signs=tuple("=" if sign == "in" else sign for sign in statement.signs))
        return Statement((head, *statement.sides), ("=", *statement.signs), (passage.span.start, *statement.places))

    def _links(self, passage: Passage, statement: Statement) -> Iterator[Finding]:
        first, lines = statement.sides[0], [self.line_of(place) for place in statement.places]
        if first is not None and (supposed := self._supposed(passage, statement, lines)) is not None:
            yield from supposed
            return
        if first is not None:
            self.chain = Chain(first, first)
        if self.method is None and self.world.setting.model:
            for method in filter(None, (suppositions.method_shown(side, self.world) for side in statement.sides if side)):
                self._set_method(method)
        for position, (sign, right, line) in enumerate(zip(statement.signs, statement.sides[1:], lines, strict=True)):
            assert right is not None
            if self.chain is None:
                self.chain = Chain(right, right)
                yield Finding(line, "undecided", passage.text, None, sign, right, notes=(reason("nothing_above"),))
                continue
            chain, is_alone = self.chain, first is not None and len(statement.signs) == 1
            self.deadline = time.monotonic() + limits.STEP_SECONDS / (1 if position < 2 else 4)
            plain = Finding(line, "correct", passage.text, chain.last, sign, right, continues=first is None or position > 0)
            link = Link(chain.last, sign, right, chain.head, is_alone, chain.met, self.level, self.after_equation, words.is_at_estimate(passage.lead) or chain.is_at_estimate)
            chain.is_at_estimate, chain.sign = link.is_at_estimate, chain.sign if sign in ("=", ":=") else sign
            yield self._guarded(plain, lambda: self._link(passage, plain, link, chain))  # noqa: B023
            chain.last = right

    def _guarded(self, plain: Finding, work: Callable[[], Finding]) -> Finding:
        try:
            return work()
        except FAILURES as failure:
            is_unread = isinstance(failure, NotationError) and failure.code != "limit"
            return replace(plain, verdict="unreadable" if is_unread else "undecided", notes=(_why(failure),))

    def _reader(self, world: World) -> Reader:
        return Reader(world, self.deadline, level=self.level)

    def _supposed(self, passage: Passage, statement: Statement, lines: list[int]) -> list[Finding] | None:
        """Conditions, ranges and distributions stand outside the chains."""
        try:
            change = suppositions.supposition(self._reader(self.world), passage, statement)
            verdict, notes = "given", ()
        except Unsettled as failure:
            change, verdict, notes = lambda world: world, "undecided", (_why(failure),)
        except FAILURES:
            return None
        if change is None:
            return None
        self._change(change)
        links = zip(lines, statement.sides, statement.signs, statement.sides[1:], strict=False)
        return [Finding(line, verdict, passage.text, a, sign, b, at > 0, notes) for at, (line, a, sign, b) in enumerate(links)]

    def _link(self, passage: Passage, plain: Finding, link: Link, chain: Chain) -> Finding:
        if link.sign in ("=", ":=") and link.left is link.head and self._defines(passage, link):
            return replace(plain, verdict="given")
        if link.sign in ("~", "in"):
            raise Unsettled("no_distribution" if link.sign == "~" else "no_proof")
        link = replace(link, sign="=") if link.sign == ":=" else link
        found = []
        for part, left, right, head in components(link.left, link.right, link.head):
            finding = self._scalar(passage, plain, replace(link, left=left, right=right, head=head), chain)
            is_shown = part and finding.verdict in ("wrong", "undecided")
            found.append(replace(finding, notes=(reason("part_of_interval", part=part), *finding.notes)) if is_shown else finding)
        worst = max(found, key=lambda finding: FROM_BEST_TO_WORST.index(finding.verdict))
        if worst.verdict == "wrong" and len(found) == 2 and worst.slip and worst.slip.name in ("arithmetic", "rounding"):
            if any(each.verdict == "correct" for each in found) and isinstance(tree.bare(link.right), tree.Group):
                worst = replace(worst, slip=replace(worst.slip, name="one_end"))
        if worst.verdict in ("wrong", "carried"):
            chain.broken_at = chain.broken_at or worst.follows or plain.line
        elif worst.verdict == "correct" and chain.broken_at not in (None, plain.line) and not self._is_mended(link, chain):
            return replace(worst, verdict="carried", follows=chain.broken_at)
        return worst

    def _is_mended(self, link: Link, chain: Chain) -> bool:
        """Whether the chain is back at the value of its head."""
        with suppress(*FAILURES):
            parts = components(link.head, link.right, link.head)
            whole = (replace(link, left=a, right=b, head=a, sign=chain.sign) for _, a, b, _ in parts)
            return all(Judge(self.world, each, self.results, self.deadline).judge().holds for each in whole)
        return False

    def _defines(self, passage: Passage, link: Link) -> bool:
        anew = words.defines(passage.lead) or link.sign == ":="
        sides = [(link.left, link.right)]
        if link.is_alone and re.fullmatch(r"[-−]?[A-Z]", link.right.text):
            sides.append((link.right, link.left))
        for named, value in sides:
            if givens.defined(self._reader(self.world), named, value, anew=anew) is not None:
                self._change(lambda world: givens.defined(self._reader(world), named, value, anew=anew))  # noqa: B023
                return True
        return False

    def _scalar(self, passage: Passage, plain: Finding, link: Link, chain: Chain) -> Finding:
        judge = Judge(self.world, link, self.results, self.deadline)
        found = judge.judge()
        chain.met |= found.reading.left_met if link.left is link.head else Met(0)
        self._note_results(link, found, chain)
        if found.holds:
            self._accept(found)
            return replace(plain, notes=found.notes)
        if self._is_given(passage, found):
            return replace(plain, verdict="given")
        if found.holds is None:
            return replace(plain, verdict="undecided", notes=found.notes)
        carried = self._carried(judge, found, chain)
        if carried is None and (instead := self._excused(passage, plain, judge, found)):
            return instead
        self._believe(judge, found, carried, plain.line)
        if carried is not None:
            return replace(plain, verdict="carried", follows=carried.line)
        return diagnosed(replace(plain, verdict="wrong", notes=found.notes, counterexample=found.counterexample), judge, found)

    def _note_results(self, link: Link, found: Judgement, chain: Chain) -> None:
        world, reading = found.reading.world, found.reading
        if is_interval(chain.head):
            chain.values = []
        for node, value in ((link.left, reading.left), (link.right, reading.right)):
            if not value.is_Matrix and whole_decimal(node) is None:
                with suppress(*FAILURES):
                    chain.values.append(at_estimate(world, value) if world.has_numbers else world.settled(value))
        self.results.note(chain.values, whole_decimal(link.right) if found.holds else None)

    def _accept(self, found: Judgement) -> None:
        if (change := after_equation(found)) is not None:
            self.after_equation = True
            self._change(change)
        if "information" in found.reading.reader.offered:
            size = (1, self.world.sample.n)[found.reading.reader.picks.get("information", 0)]
            self._change(lambda world: world.adding(names={"I#": [size, world.sample.n + 1 - size]}))

    def _is_given(self, passage: Passage, found: Judgement) -> bool:
        link, supposed = found.reading.link, words.supposes(passage.lead)
        if link.sign not in ("=", "≈"):
            return False

        def change(world: World) -> World | None:
            reading = Judge(world, link, self.results, self.deadline).read(found.reading.reader.mode)
            return givens.implied_function(reading) or givens.numbered(reading, supposed=supposed)

        if change(self.world) is None:
            return False
        self._change(change)
        self.results.note((found.reading.left, found.reading.right), None)
        return True

    def _excused(self, passage: Passage, plain: Finding, judge: Judge, found: Judgement) -> Finding | None:
        """A false link is not called wrong where the writer may have meant something else."""
        link = judge.link
        quantity = words.quantity_named(passage.lead[:-1]) if passage.lead[-1:] == ["of"] and link.left is link.head else None
        if quantity and quantity != "Xbar" and self.chain:
            self.chain.head = spoken = tree.Call(quantity, (link.left,), span=link.left.span)
            bare = replace(passage, lead=[])
            return self._scalar(bare, replace(plain, left=spoken), replace(link, left=spoken, head=spoken), self.chain)
        if isinstance(link.left, Spoken) and link.left.name != "SE" and self.world.setting.model:
            unknown = self.world.setting.unknowns[0].name
            hat = tree.Accent("hat", tree.Name(unknown, unknown, span=link.left.span), span=link.left.span)
            other = tree.Call(link.left.name, (hat,), span=link.left.span)
            if replace(judge, link=replace(link, left=other, head=other), is_lenient=True).judge().holds:
                return replace(plain, left=other)
        doubt = suppositions.doubt(passage, found, isinstance(link.head, Spoken))
        if doubt == "demanded":
            return replace(plain, verdict="given")
        return None if doubt is None else replace(plain, verdict="undecided", notes=(reason(doubt),))

    def _carried(self, judge: Judge, found: Judgement, chain: Chain) -> Belief | None:
        for belief in self.beliefs:
            with suppress(*FAILURES):
                there = replace(judge, world=belief.world, is_lenient=not found.only_approximate).judge()
                if there.holds:
                    self._note_results(judge.link, there, chain)
                    change = after_equation(there)
                    return replace(belief, world=change(belief.world) if change else belief.world)
        for earlier, line in self.gaps if found.view else ():
            with suppress(*FAILURES):
                if found.view and beliefs.repeats(found, earlier):
                    return Belief(self.world, line)
        return None

    def _believe(self, judge: Judge, found: Judgement, carried: Belief | None, line: int) -> None:
        """A mistake builds on the one that it was carried from, or else on the truth and on the latest belief."""
        starts = [carried] if carried else [Belief(self.world, line), *(replace(each, line=line) for each in self.beliefs[:1])]
        added = [carried] if carried and carried.world is not self.world else []
        for start in starts:
            with suppress(*FAILURES):
                for world in beliefs.believing(replace(judge, world=start.world)):
                    added.append(Belief(world, start.line))
        kept = [each for each in self.beliefs if carried is None or each.world is not carried.world]
        self.beliefs = [*added, *kept][:_MOST_BELIEFS]
        if found.view and found.view.sign == "=" and not found.view.tolerance:
            self.gaps.append((found.view.left - found.view.right, carried.line if carried else line))
        self.after_equation |= found.view is not None and found.view.kind in ("population", "maximum")


def _why(failure: BaseException) -> Step:
    if isinstance(failure, Unsettled):
        return reason(failure.reason, **failure.values)
    if isinstance(failure, NotationError):
        return reason("refused", message=failure.reason, place=failure.span.text.strip()[:80])
    return reason("refused", message=failure.message, place="") if isinstance(failure, SymstatError) else reason("no_value")
