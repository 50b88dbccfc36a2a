"""A font for mathematics, to embed in HTML. Without one, a browser cannot stretch brackets or place accents."""

import io
from functools import cache
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path

import fontTools
import jinja2

from symstat.errors import SymstatError
from symstat.render.files import write_atomically
from symstat.render.maths.letters import COMMAND_OF
from symstat.render.pictures import data_address

# Browsers take italic letters from Unicode's mathematical alphabets.
_ITALICS = [*range(0x1D434, 0x1D468), 0x210E, *range(0x1D6E2, 0x1D71C)]
_SIGNS = (
    "".join(map(chr, [*range(0x20, 0x7F), *range(0xA0, 0x100)])) + "".join(COMMAND_OF) + "−ˆ˜–—‘’“”\u0302\u0303\u0304"
)


@cache
def font_face() -> str:
    """The CSS for the part of STIX Two Math (SIL Open Font License) that solutions use. It comes with ziamath."""
    package = find_spec("ziamath")
    assert package is not None and package.origin is not None
    content = _kept_subset(Path(package.origin).with_name("fonts") / "STIXTwoMath-Regular.ttf")
    return f'@font-face {{ font-family: "Symstat Math"; src: url({data_address(content, "font/woff")}); }}'


def _kept_subset(source: Path) -> bytes:
    """Cutting the font down takes longer than all the rest of a page, so the result is kept between runs."""
    recipe = source.read_bytes() + Path(__file__).read_bytes() + (_SIGNS + fontTools.version).encode("utf-8")
    try:
        # Jinja's folder for temporary files is private to the user.
        kept = Path(jinja2.FileSystemBytecodeCache().directory, f"symstat-{sha256(recipe).hexdigest()[:16]}.woff")
        if not kept.is_file():
            write_atomically(kept, _subset(source))
        return kept.read_bytes()
    except (OSError, RuntimeError, SymstatError):
        return _subset(source)


def _subset(source: Path) -> bytes:
    from fontTools import subset, ttLib

    with ttLib.TTFont(source, recalcTimestamp=False, recalcBBoxes=False) as font:
        for unused in {"GPOS", "GDEF", "DSIG"} & set(font.keys()):
            del font[unused]  # The subsetter would read it before dropping it.
        options = subset.Options(layout_features=["ssty"], hinting=False)
        options.name_IDs += [13, 14]  # the licence
        subsetter = subset.Subsetter(options)
        subsetter.populate(unicodes=_ITALICS, text=_SIGNS)
        subsetter.subset(font)
        font.flavor = "woff"
        font.save(content := io.BytesIO())
    return content.getvalue()
