"""Letters and signs under their three names: a symbol's, Unicode's and LaTeX's."""

import re
from functools import lru_cache

from symstat.render.maths.boxes import Atom, Box, Kind, Scripts, row


def _table(pairs: str) -> dict[str, str]:
    return {pair[1:]: pair[0] for pair in pairs.split()}


LETTERS = _table(
    "αalpha βbeta γgamma δdelta ϵepsilon εvarepsilon ζzeta ηeta θtheta ϑvartheta ιiota κkappa λlambda μmu νnu ξxi "
    "πpi ϖvarpi ρrho ϱvarrho σsigma ςvarsigma τtau υupsilon ϕphi φvarphi χchi ψpsi ωomega ΓGamma ΔDelta ΘTheta "
    "ΛLambda ΞXi ΠPi ΣSigma ΥUpsilon ΦPhi ΨPsi ΩOmega ℓell"
)
SIGNS: dict[Kind, dict[str, str]] = {
    "relation": _table(
        "≤le ≥ge ≠ne ≈approx ∼sim ∝propto →to ∈in ∉notin ≡equiv ⇒Rightarrow ⇔Leftrightarrow ∣mid ↦mapsto ≪ll ≫gg"
    ),
    "binary": _table("×times ·cdot ±pm ∓mp ÷div ∗ast ∪cup ∩cap"),
    "sign": _table("∞infty ∂partial …dots ⋯cdots ⊤top ∇nabla ′prime √surd ∖backslash"),
}
LARGE = _table("∑sum ∏prod ∫int")
BRACKETS = _table("{lbrace }rbrace |vert ⌊lfloor ⌋rfloor ⌈lceil ⌉rceil")
COMMAND_OF = {
    character: name for table in (LETTERS, *SIGNS.values(), LARGE, BRACKETS) for name, character in table.items()
}
LATEX_FUNCTIONS = frozenset(
    re.findall(
        r"\w+", "log ln exp sin cos tan cot sec csc sinh cosh tanh coth arcsin arccos arctan max min det sup inf"
    )
)

_SUBSCRIPTED = re.compile(r"([^\W\d_]+)(?:_\{?(.+?)\}?|(\d+))")


@lru_cache(maxsize=1024)
def lettering(name: str) -> Box:
    """A symbol's name as it is written: `theta` is θ, and `mu_1` and `mu1` are μ₁."""
    if found := _SUBSCRIPTED.fullmatch(name):
        return Scripts(lettering(found[1]), lettering(found[2] or found[3]))
    if name.isdecimal():
        return Atom("number", name)
    if name.endswith("'"):
        return row(lettering(name[:-1]), Atom("sign", "′"))
    letters = LETTERS.get("lambda" if name == "lamda" else name, name)
    return Atom("letter" if len(letters) == 1 else "word", letters)
