"""The search: try the rules in order on a task, and keep the first move whose parts can all be worked."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

from sympy import Add, Expr, S

from symstat.moments import integrals, sums
from symstat.moments.conditions import is_met
from symstat.moments.existence import convergence
from symstat.moments.form import pulled
from symstat.moments.record import Route
from symstat.moments.task import Move, Task, Worked, plain_move
from symstat.moments.taylor import NOT_FINITE

_DEEPEST = 12
_MOST_FAILURES = 60
_ROUTES: tuple[Route, ...] = ("rule", "sympy", "numeric")


def by_rules(task: Task) -> Worked | None:
    """The working of a task whose constant factors have been taken out, if the rules can find it."""
    return _Search().work(task)


def carry_out(task: Task, move: Move, work: Callable[[Task], Worked | None]) -> Worked | None:
    """Work the parts of a move and put their values together."""
    parts = []
    for multiple, part in move.parts:
        constant, varying = pulled(part.body, part.span.variable)
        if constant is S.Zero:
            continue
        worked = work(part.of(varying))
        if worked is None:
            return None
        parts.append((multiple * constant, worked))
    return _assembled(task, move, parts)


def _assembled(task: Task, move: Move, parts: Sequence[tuple[Expr, Worked]]) -> Worked | None:
    route = max((part.route for _, part in parts), key=_ROUTES.index, default=_ROUTES[0])
    needs = [*move.needs, *(need for _, part in parts for need in part.needs)]
    if move.aside:
        needs = [need.xreplace(move.aside.point) for need in needs]
    verdicts = {need: is_met(need, task.span.region) for need in needs}
    diverging = [part for _, part in parts if part.value is None]
    if diverging and not _surely_diverges(task, move, parts):
        return None
    if diverging or False in verdicts.values():
        failed = [need for need, met in verdicts.items() if met is False]
        return Worked(task, move, tuple(parts), None, tuple(failed), route)
    if move.aside:
        value = move.aside.value(*(multiple * part.value for multiple, part in parts))
    else:
        value = Add(move.value, *(multiple * part.value for multiple, part in parts))
    if value is None or (route == "rule" and value.has(*NOT_FINITE)):
        return None
    return Worked(task, move, tuple(parts), value, tuple(need for need, met in verdicts.items() if not met), route)


def _surely_diverges(task: Task, move: Move, parts: Sequence[tuple[Expr, Worked]]) -> bool:
    """Terms that diverge on the same range may cancel, and one case of several says nothing of the others."""
    if move.name == "cases":
        return all(part.value is None for _, part in parts)
    spans = [part.task.span for _, part in parts if part.value is None or part.needs]
    if move.name == "definition" or len(spans) == len(set(spans)):
        return True
    needs = convergence(task)
    return needs is not None and any(is_met(need, task.span.region) is False for need in needs)


@lru_cache(maxsize=8192)
def _memory(task: Task) -> list[Worked]:
    """A place for the task's working. Only successes go there: a failure may be due to how deep the search was."""
    return []


class _Search:
    def __init__(self) -> None:
        self._open: set[Task] = set()
        self._failed: set[Task] = set()

    def work(self, task: Task) -> Worked | None:
        remembered = _memory(task)
        if remembered:
            return remembered[0]
        if task in self._open or task in self._failed or len(self._open) > _DEEPEST:
            return None
        self._open.add(task)
        for move in _moves(task):
            if len(self._failed) > _MOST_FAILURES:
                break
            if worked := carry_out(task, move, self.work):
                remembered.append(worked)
                break
        self._open.remove(task)
        if not remembered:
            self._failed.add(task)
        return remembered[0] if remembered else None


def _moves(task: Task) -> Iterator[Move]:
    span = task.span
    if span.lower == (span.upper + 1 if span.discrete else span.upper):
        yield plain_move("empty", ())
    for rule in sums.RULES if span.discrete else integrals.RULES:
        yield from rule(task)
