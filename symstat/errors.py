"""The one exception that symstat raises for whatever it refuses."""

from typing import Literal

Code = Literal[
    "syntax", "ambiguous", "not-a-distribution", "no-moment", "not-identified", "bad-data", "no-solution", "limit"
]


class SymstatError(Exception):
    """A refusal. The message names the cause and, where there is one, what would work."""

    def __init__(self, code: Code, message: str) -> None:
        super().__init__(code, message)
        self.code: Code = code
        self.message = message

    def __str__(self) -> str:
        return self.message
