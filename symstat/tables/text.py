"""A text file as pieces that end at line ends."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import BinaryIO

from symstat import limits
from symstat.errors import SymstatError
from symstat.tables.options import Progress
from symstat.tables.source import Source

HEAD_CHARACTERS = 1 << 16
_PIECE_CHARACTERS = 1 << 21
# A table has too few letters to tell more encodings apart: São Paulo would be taken for Japanese.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_32", "cp1252", "cp1251"]


@dataclass(frozen=True)
class Text:
    source: Source
    encoding: str

    def head(self) -> tuple[list[str], bool]:
        """The first lines, and whether they are the whole text."""
        with self._open() as (text, _):
            start = text.read(HEAD_CHARACTERS).removeprefix("\ufeff")
            complete = not text.read(1)
        lines = lines_of(start)
        return (lines if complete or len(lines) == 1 else lines[:-1]), complete

    def pieces(self, progress: Progress) -> Iterator[str]:
        """The whole text. The last piece is never a scrap, so that it holds any rows of totals together."""
        with self._open() as (text, file):
            piece = self._piece(text).removeprefix("\ufeff")
            while len(following := self._piece(text)) >= HEAD_CHARACTERS:
                yield piece
                progress(file.tell() / self.source.size)
                piece = following
            yield piece + following

    def _piece(self, text: io.TextIOWrapper) -> str:
        start, rest = text.read(_PIECE_CHARACTERS), text.readline(limits.DATA_LINE_CHARACTERS)
        if len(rest) == limits.DATA_LINE_CHARACTERS:
            raise SymstatError(
                "limit",
                f"{self.source.name} has a line of over {limits.DATA_LINE_CHARACTERS:,} characters. "
                "Write one value on each line.",
            )
        return start + rest

    @contextmanager
    def _open(self) -> Iterator[tuple[io.TextIOWrapper, BinaryIO]]:
        # A stray byte far into the file stays visible as an escape, which no number contains.
        with (
            _unpacked(self.source) as (content, file),
            io.TextIOWrapper(content, self.encoding, "backslashreplace") as text,
        ):
            yield text, file


def lines_of(text: str) -> list[str]:
    return io.StringIO(text).readlines()


def decode(source: Source, encoding: str | None) -> Text:
    if encoding:
        try:
            b"1".decode(encoding, "replace")
        except (LookupError, UnicodeError) as error:
            raise SymstatError("bad-data", f"{encoding!r} is not an encoding. Try utf-8 or cp1252.") from error
        return Text(source, encoding)

    with _unpacked(source) as (content, _):
        sample = content.read(4 * HEAD_CHARACTERS)
        if content.read(1) and (end := sample.rfind(b"\n")) > 0:
            sample = sample[: end + end % 2]  # A whole number of characters, in UTF-16 too.
    if (found := encoding_of(sample)) is None:
        raise SymstatError(
            "bad-data",
            f"{source.name} is not a workbook, Parquet, or text in a common encoding. Save the data as CSV in UTF-8.",
        )
    return Text(source, found)


def encoding_of(content: bytes) -> str | None:
    from charset_normalizer import from_bytes

    matches = from_bytes(content, cp_isolation=_ENCODINGS, threshold=1.0, preemptive_behaviour=False)
    found = [match.encoding for match in matches]
    # Valid UTF-8 is no accident, however odd its few letters look.
    return "utf_8" if {"ascii", "utf_8"} & set(found) else next(iter(found), None)


@contextmanager
def _unpacked(source: Source) -> Iterator[tuple[BinaryIO, BinaryIO]]:
    """The content, and the file that it comes from, which differ under gzip."""
    with source.open() as file:
        packed = file.read(2) == b"\x1f\x8b"
        file.seek(0)
        try:
            yield (io.BufferedReader(gzip.GzipFile(fileobj=file)) if packed else file), file
        except (EOFError, zlib.error, UnicodeError) as error:
            raise SymstatError("bad-data", f"{source.name} is damaged or cut short: {error}.") from error
