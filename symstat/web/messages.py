"""What passes between the server and its workers."""

import json
from dataclasses import dataclass
from typing import NamedTuple


class Upload(NamedTuple):
    name: str
    """Only for messages: it is never opened."""
    content: bytes


@dataclass(frozen=True)
class Job:
    verb: str
    fields: dict[str, str]
    upload: Upload | None = None

    def text(self, name: str) -> str | None:
        """A field of the form, or None if it was left blank."""
        return self.fields.get(name, "").strip() or None

    def lines(self, name: str) -> list[str]:
        return [line.strip() for line in self.fields.get(name, "").splitlines() if line.strip()]


@dataclass(frozen=True)
class Answer:
    body: bytes
    status: int = 200
    content_type: str = "application/json"
    filename: str | None = None


def shown(**content: object) -> Answer:
    return Answer(json.dumps(content).encode())


def refusal(code: str, message: str, status: int = 422) -> Answer:
    return Answer(json.dumps({"code": code, "error": message}).encode(), status)
