"""Steps as a document: a string, bytes or a file, in any format."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from symstat.document.steps import Step
from symstat.errors import SymstatError
from symstat.render.blocks import Formula
from symstat.render.detail import DETAILS
from symstat.render.formats.text import TextWriter
from symstat.render.library import BUILT_IN, Folder, blaming, folders
from symstat.render.wording import worded

if TYPE_CHECKING:
    from symstat.render.formats.marked_up import MarkedUpWriter

Steps = Step | Iterable[Any]

ENDINGS = {"latex": ".tex", "pdf": ".pdf", "html": ".html", "markdown": ".md", "docx": ".docx", "text": ".txt"}
TEXT_WIDTH = 100
_FORMATS = {
    **{name: name for name in (*ENDINGS, "moodle")},
    **{ending[1:]: name for name, ending in ENDINGS.items()},
    "word": "docx",
    "htm": "html",
    "qmd": "markdown",
}


def format_named(name: str) -> str:
    """The format that a name or an ending stands for."""
    if (found := _FORMATS.get(name.lower().removeprefix("."))) is None:
        raise SymstatError("bad-data", f"There is no format {name!r}. Use one of {', '.join(ENDINGS)}.")
    return found


def format_of(path: str | os.PathLike[str]) -> str:
    if (found := _FORMATS.get(Path(path).suffix.lower()[1:])) not in ENDINGS:
        endings = ", ".join(ENDINGS.values())
        raise SymstatError("bad-data", f"The ending of {path} names no format. Use one of {endings}.")
    return found


def render(
    steps: Steps,
    format: str = "text",
    *,
    detail: str = "normal",
    fragment: bool = False,
    templates: Folder = None,
    width: int = TEXT_WIDTH,
    colour: bool = False,
) -> str:
    """`width` and `colour` are for text. LaTeX has no figures here, as they need files: `save` writes them."""
    name = format_named(format)
    if name in ("pdf", "docx"):
        raise SymstatError("bad-data", f"A {ENDINGS[name]} file is not text. Use save, with that ending.")
    return _source(steps, name, detail, fragment, templates, None, TextWriter(width, colour))[0]


def as_bytes(
    steps: Steps, format: str, *, detail: str = "normal", fragment: bool = False, templates: Folder = None
) -> bytes:
    """The content of one file that stands alone."""
    return _files(steps, format_named(format), detail, fragment, templates, None)[0]


def save(
    steps: Steps,
    path: str | os.PathLike[str],
    *,
    detail: str = "normal",
    fragment: bool = False,
    templates: Folder = None,
) -> Path:
    """In the format that the ending names. The figures of LaTeX and Markdown are saved beside the file."""
    from symstat.render.files import write_atomically

    target = Path(path)
    content, figures = _files(steps, format_of(path), detail, fragment, templates, target.stem)
    for name, figure in figures.items():
        write_atomically(target.with_name(name), figure)
    write_atomically(target, content)
    return target


def formula(expression: Any, format: str = "text") -> str:
    """One expression or chain, ready to stand in a sentence of that format."""
    name, phrase = format_named(format), (Formula(expression),)
    return TextWriter.plain(phrase) if name == "text" else _writer(name, (BUILT_IN,), True, None).phrase(phrase)


def style_sheet() -> str:
    """The CSS for a page that shows HTML fragments, with its font. Every rule is confined to the class `symstat`."""
    from symstat.render.fonts import font_face

    return (BUILT_IN / "formats" / "style.css").read_text(encoding="utf-8") + font_face()


def _files(
    steps: Steps, format: str, detail: str, fragment: bool, templates: Folder, stem: str | None
) -> tuple[bytes, dict[str, bytes]]:
    if format not in ("pdf", "docx"):
        source, figures = _source(steps, format, detail, fragment, templates, stem, TextWriter(TEXT_WIDTH))
        return source.encode("utf-8"), figures
    from symstat.render import programs

    source, figures = _source(steps, format, detail, False, templates, "figure", TextWriter(TEXT_WIDTH))
    if format == "docx":
        return programs.word(source, figures), {}
    return programs.pdf(source, figures, None if templates is None else folders(templates)[0]), {}


def _source(
    steps: Steps, format: str, detail: str, fragment: bool, templates: Folder, stem: str | None, text: TextWriter
) -> tuple[str, dict[str, bytes]]:
    if detail not in DETAILS:
        raise SymstatError("bad-data", f"There is no detail {detail!r}. Use one of {', '.join(DETAILS)}.")
    places = folders(templates)
    with blaming(places):
        document = worded([steps] if isinstance(steps, Step) else steps, detail, places)
        if format == "text":
            return text.write(document), {}
        writer = _writer(format, places, fragment, stem)
        return writer.write(document), writer.files


def _writer(format: str, places: tuple[Path, ...], fragment: bool, stem: str | None) -> "MarkedUpWriter":
    # Imported here, so that a summary in the terminal does not wait for them.
    from symstat.render.formats import html, latex, markdown

    kinds: dict[str, type[MarkedUpWriter]] = {
        "latex": latex.LatexWriter,
        "pdf": latex.LatexWriter,
        "html": html.HtmlWriter,
        "moodle": html.MoodleWriter,
        "markdown": markdown.MarkdownWriter,
        "docx": markdown.WordWriter,
    }
    return kinds[format](places, fragment, stem)
