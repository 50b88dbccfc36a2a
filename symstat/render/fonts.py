"""A font for mathematics, to embed in HTML. Without one, a browser cannot stretch brackets or place accents."""

import io
from functools import cache
from importlib.util import find_spec
from pathlib import Path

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
    from fontTools import subset, ttLib

    package = find_spec("ziamath")
    assert package is not None and package.origin is not None
    with ttLib.TTFont(
        Path(package.origin).with_name("fonts") / "STIXTwoMath-Regular.ttf", recalcTimestamp=False, recalcBBoxes=False
    ) as font:
        options = subset.Options(layout_features=["ssty"], hinting=False, drop_tables=["GPOS", "GDEF", "DSIG"])
        options.name_IDs += [13, 14]  # the licence
        subsetter = subset.Subsetter(options)
        subsetter.populate(unicodes=_ITALICS, text=_SIGNS)
        subsetter.subset(font)
        font.flavor = "woff"
        font.save(content := io.BytesIO())
    return f'@font-face {{ font-family: "Symstat Math"; src: url({data_address(content.getvalue(), "font/woff")}); }}'
