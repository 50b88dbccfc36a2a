"""Typed values from a TOML table. Every refusal names the key at fault."""

import math
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

from symstat import limits
from symstat.errors import Code, SymstatError

# Between double quotes, TOML reads the start of \theta, \beta, \frac or \rho as a control character.
_LOST_BACKSLASH = re.compile(r"[\b\f]|\r(?!\n)|\$[^$]*\t(?:heta|au|imes|ext|ilde|o\b)|\$[^$]*\n(?:u|eq?)\b[^$]*\$")


class MistakeError(SymstatError):
    """A refusal that already names its key."""


@dataclass(frozen=True)
class Key:
    file: str
    path: str = ""

    def __truediv__(self, name: str) -> "Key":
        return Key(self.file, f"{self.path}.{name}" if self.path else name)

    def item(self, position: int) -> "Key":
        return Key(self.file, f"{self.path}[{position}]")

    def mistake(self, message: str, code: Code = "syntax") -> MistakeError:
        return MistakeError(code, f"{self.file}, {self.path}: {message}" if self.path else f"{self.file}: {message}")

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Put this key to any refusal that has none."""
        try:
            yield
        except MistakeError:
            raise
        except SymstatError as error:
            raise self.mistake(error.message, error.code) from None


class Entries:
    """One table of the file."""

    def __init__(self, table: object, key: Key, allowed: Collection[str] | None = None) -> None:
        if not isinstance(table, Mapping):
            raise key.mistake(f"A table is expected here, not {described(table)}.")
        self.table: Mapping[str, Any] = table
        self.key = key
        for name in table:
            if allowed is not None and name not in allowed:
                raise (key / str(name)).mistake(f"There is no such key here. {choices(str(name), allowed)}")

    def __contains__(self, name: str) -> bool:
        return name in self.table

    def required(self, name: str) -> Any:
        if name not in self.table:
            raise (self.key / name).mistake("This key is missing.")
        return self.table[name]

    def text(self, name: str, default: str | None = None) -> str:
        return text(self.required(name) if default is None else self.table.get(name, default), self.key / name)

    def word(self, name: str, words: Collection[str], default: str | None = None) -> str:
        found = self.text(name, default)
        if found not in words:
            raise (self.key / name).mistake(f'"{found}" is not known. {choices(found, words)}')
        return found

    def number(self, name: str) -> int | float | None:
        return number(self.table[name], self.key / name) if name in self.table else None

    def items(self, name: str) -> list[tuple[Any, Key]]:
        """The entries of a list that is not empty, counted from 1."""
        found, key = self.required(name), self.key / name
        if not isinstance(found, list | tuple) or not found:
            raise key.mistake(f"A list of one entry or more is expected here, not {described(found)}.")
        return [(item, key.item(position)) for position, item in enumerate(found, 1)]


def text(value: object, key: Key) -> str:
    if not isinstance(value, str):
        raise key.mistake(f"Text in quotes is expected here, not {described(value)}.")
    if len(value) > limits.MODEL_CHARACTERS:
        raise key.mistake(f"A text may have {limits.MODEL_CHARACTERS:,} characters at most.", "limit")
    if _LOST_BACKSLASH.search(value):
        raise key.mistake("Between double quotes a backslash is an escape. Put text with LaTeX in single quotes.")
    return value


def number(value: object, key: Key) -> int | float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) < math.inf:
        raise key.mistake(f"A number is expected here, not {described(value)}.")
    if abs(value) > limits.SHEET_NUMBER:
        raise key.mistake(f"A number may be {limits.SHEET_NUMBER:.0e} in size at most.", "limit")
    return value


def whole(value: object, key: Key, least: int, most: int) -> int:
    if isinstance(value, bool) or not isinstance(value, int) or not least <= value <= most:
        raise key.mistake(f"A whole number from {least} to {most:,} is expected here, not {described(value)}.")
    return value


def described(value: object) -> str:
    if isinstance(value, Mapping | list | tuple):
        return "a table" if isinstance(value, Mapping) else "a list" if value else "an empty list"
    return f'the text "{value[:40]}"' if isinstance(value, str) else str(value).lower()[:40]


def choices(given: str, known: Collection[str]) -> str:
    close = get_close_matches(given, list(known), n=1, cutoff=0.7)
    return f'Did you mean "{close[0]}"?' if close else f"The choices are {', '.join(known)}."
