"""Bytes to text, for every file that a user gives. A guessed encoding can misread in silence, so none is guessed."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from symstat.errors import SymstatError

_CONTEXT_BYTES = 30


@contextmanager
def as_text(
    content: BinaryIO, name: str, fix: str = "Save it as UTF-8.", encoding: str | None = None
) -> Iterator[io.TextIOWrapper]:
    """UTF-8, with or without a byte-order mark, unless an encoding is named. Every line end becomes a newline."""
    try:
        text = io.TextIOWrapper(content, encoding or "utf-8-sig")
    except LookupError:
        raise SymstatError("bad-data", f"{encoding!r} is not an encoding. Try utf-8 or cp1252.") from None
    try:
        with text:
            yield text
    except UnicodeError as error:
        raise SymstatError("bad-data", f"{name} is not {encoding or 'UTF-8'} text{_place(error)}. {fix}") from None


def _place(error: UnicodeError) -> str:
    if not isinstance(error, UnicodeDecodeError):
        return ""
    before = error.object[: error.start].rpartition(b"\n")[2][-_CONTEXT_BYTES:]
    after = error.object[error.start :][:_CONTEXT_BYTES].splitlines()[0]
    near = (before + after).decode(error.encoding, "replace")
    return f" at {near!r}" if near.replace("\t", " ").isprintable() else ""
