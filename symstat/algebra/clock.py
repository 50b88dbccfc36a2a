"""Time limits for work in this process, which the algebra's inner loops check as they go."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from math import inf
from time import monotonic

from symstat.errors import SymstatError

_deadline = ContextVar("deadline", default=inf)


class _OutOfTime(BaseException):
    """Passes every handler on its way to the limit that has run out, so that no half-found result is cached."""


def check_time() -> None:
    if monotonic() > _deadline.get():
        raise _OutOfTime


@contextmanager
def time_limit(seconds: float, job: str) -> Iterator[None]:
    """Refuse with `limit` once the job, named as in "Deriving this model", has taken that long. Limits nest."""
    outer = _deadline.get()
    token = _deadline.set(min(outer, monotonic() + seconds))
    try:
        yield
    except _OutOfTime:
        if monotonic() > outer:
            raise
        raise SymstatError("limit", f"{job} takes more than {seconds:g} seconds, which is the limit.") from None
    finally:
        _deadline.reset(token)
