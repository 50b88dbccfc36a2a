"""Which family and convention a call such as `Gamma(2, rate=b)` means. Where that is in doubt, the choices."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from symstat.catalogue import lookup
from symstat.catalogue.family import Convention, Family
from symstat.errors import SymstatError
from symstat.notation import tree
from symstat.notation.builder import free_names
from symstat.notation.tree import Node, bare

_WORDS_BEFORE_A_BRACKET = re.compile(r"\\?(?<![^\W\d])[^\W\d](?:[\w'’ -]{0,40}\w)?(?:\^\{?2\}?)? ?(?=[(\[])")
_INDEPENDENT = re.compile(r"\b(?:iid|i\.i\.d\.?)(?!\w)")


@dataclass(frozen=True)
class FamilyCall:
    family: Family
    convention: Convention
    arguments: dict[str, Node]
    """By keyword, in the order written."""


def with_plain_names(text: str) -> str:
    """`Negative Binomial(`, `log-normal(`, `χ²(` and `U[` with names that are one word."""

    def plain(match: re.Match[str]) -> str:
        words = match[0]
        for start in (0, *(space.end() for space in re.finditer(r" (?=\S)", words))):
            name = words[start:].replace("χ", "chi").replace("'s ", " ").replace("’s ", " ")
            if len(found := lookup.named(name)) == 1 and not re.fullmatch(r"\\?[A-Za-z]+ ?", words[start:]):
                return words[:start] + found[0].name
        return words

    text = _WORDS_BEFORE_A_BRACKET.sub(plain, _INDEPENDENT.sub("", text))
    return re.sub(r"\b(U|Unif|Uniform) ?\[([^][]*)\]", r"\1(\2)", text)


def name_of(call: tree.Call) -> str:
    """As written: the notation takes `binomial(..)` for `choose(..)` and `gamma(..)` for the function."""
    return "binomial" if call.text.startswith("binomial") else call.name


def unknown_family(name: str, node: Node) -> SymstatError:
    if lookup.named(name):
        return node.refusal(f"{name} needs its parameters in brackets. Write {_forms(lookup.named(name))}.")
    return node.refusal(lookup.not_found(name))


def resolve(call: tree.Call) -> FamilyCall:
    families = lookup.named(name_of(call))
    if not families:
        raise unknown_family(call.name, call)
    if len(families) > 1:
        inside = ", ".join(argument.text for argument in call.arguments)
        raise _choose(call, f"{call.name} can mean two families.", [f"{each.name}({inside})" for each in families])
    family = families[0]
    positional, keywords = _split(call, family)
    fitting = [each for each in family.conventions if _fits(each, len(positional), keywords)]
    if not fitting:
        raise _no_such_form(call, family, positional, keywords)
    chosen = fitting[0]
    if not keywords and not (chosen.positional and not _misleads(family, positional[-1])):
        reason = "Textbooks disagree on what these arguments mean."
        if chosen.positional:
            meaning = list(chosen.letters)[-1]
            reason = f"The last argument of {family.name} is `{meaning}`, but its letter suggests something else."
        raise _choose(call, reason, _readings(family, positional))
    if len(fitting) > 1 and keywords and not chosen.positional:
        written = [_spelled_out(family, each, positional, keywords) for each in fitting]
        raise _choose(call, "Textbooks disagree on what these arguments mean.", written)
    return FamilyCall(family, chosen, dict(zip(chosen.letters, positional, strict=False)) | keywords)


def _split(call: tree.Call, family: Family) -> tuple[list[Node], dict[str, Node]]:
    positional: list[Node] = []
    keywords: dict[str, Node] = {}
    for argument in (*call.arguments, *call.given):
        if isinstance(argument, tree.Relation) and argument.signs == ("=",):
            word = argument.sides[0]
            spelled = word.name if isinstance(word, tree.Name) else word.text.replace("^", "")
            if (keyword := lookup.keyword_of(family, spelled)) in keywords:
                raise word.refusal(f"`{keyword}` is given twice.")
            keywords[keyword] = argument.sides[1]
        elif keywords:
            raise argument.refusal("An argument without a keyword cannot follow one that has one.")
        else:
            positional.append(argument)
    return positional, keywords


def _fits(convention: Convention, positional: int, keywords: dict[str, Node]) -> bool:
    slots = list(convention.letters)
    return positional <= len(slots) and set(slots[positional:]) == set(keywords)


def _misleads(family: Family, argument: Node) -> bool:
    """Whether the argument is a misleading letter or a multiple of one."""
    argument = bare(argument)
    if isinstance(argument, tree.Product) and sum(map(bool, map(free_names, argument.factors))) == 1:
        return any(_misleads(family, factor) for factor in argument.factors)
    if isinstance(argument, tree.Quotient) and not free_names(argument.bottom):
        return _misleads(family, argument.top)
    if not isinstance(argument, tree.Name):
        return False
    # `sigma2` is how programmers write a variance.
    return argument.stem in family.misleading and argument.text not in ("sigma2", "s2", "tau2")


def _spelled_out(family: Family, convention: Convention, positional: Sequence[Node], keywords: dict[str, Node]) -> str:
    given = dict(zip(convention.letters, positional, strict=False)) | keywords
    return f"{family.name}({', '.join(f'{keyword}={given[keyword].text}' for keyword in convention.letters)})"


def _readings(family: Family, values: Sequence[Node]) -> list[str]:
    """What textbooks mean by these arguments. The commonest conventions come first in the catalogue."""
    texts = [each.text if isinstance(each, tree.Name | tree.Number) else f"({each.text})" for each in values]
    rivals = [rival.format(*texts) for rival in family.rivals if rival.count("{}") == len(texts)]
    own = [_spelled_out(family, each, values, {}) for each in family.conventions if len(each.letters) == len(values)]
    return own[: 2 if all(rival.startswith(f"{family.name}(") for rival in rivals) else 1] + rivals


def _forms(families: Sequence[Family]) -> str:
    return " or ".join(f"`{family.call(each)}`" for family in families for each in family.conventions)


def _no_such_form(call: tree.Call, family: Family, positional: list[Node], keywords: dict[str, Node]) -> SymstatError:
    values = [*positional, *keywords.values()]
    taken = {keyword for each in family.conventions for keyword in each.letters}
    strange = [keyword for keyword in keywords if keyword not in taken]
    choices = _readings(family, values)
    if strange and choices:
        reason = f"{family.name} has no keyword `{strange[0]}`, or textbooks disagree on what it means."
        return _choose(call, reason, choices)
    if not keywords and choices:
        return _choose(call, f"{family.name} needs other arguments.", [*choices, family.call(family.conventions[0])])
    return call.refusal(f"{family.name} does not take these arguments. Write {_forms([family])}.")


def _choose(call: tree.Call, reason: str, choices: Sequence[str]) -> SymstatError:
    lines = [f"  {choice}{_aside(choice, choices)}" for choice in dict.fromkeys(choices)]
    return SymstatError("ambiguous", "\n".join([f"{call.text} is ambiguous. {reason} Write one of these:", *lines]))


def _aside(choice: str, choices: Sequence[str]) -> str:
    """The formula, where the choice is between families."""
    names = {each.partition("(")[0] for each in choices}
    family = lookup.named(choice.partition("(")[0])[0]
    return f"{' ' * (max(map(len, choices)) - len(choice))}   ({family.formula})" if len(names) > 1 else ""
