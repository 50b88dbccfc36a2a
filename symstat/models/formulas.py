"""A law from typed formulas and the supports that go with them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import sympy
from sympy import Expr, S, Symbol
from sympy.core.relational import Relational

from symstat.models import stretches
from symstat.models.declaration import Deferred, Law, Need, Signed
from symstat.models.ranges import replaced
from symstat.models.statements import Condition, Formula, Property, Statement, Values
from symstat.models.stretches import Stretch
from symstat.notation import tree
from symstat.notation.builder import Builder, free_names
from symstat.notation.tree import Node

Kind = Literal["density", "cdf", "survival", "mgf", "pgf", "cgf"]
GENERATING = ("mgf", "pgf", "cgf")

_BY_NAME: dict[str, Kind] = {"F": "cdf", "cdf": "cdf", "CDF": "cdf", "S": "survival"}
_BY_NAME |= {"M": "mgf", "mgf": "mgf", "MGF": "mgf", "pgf": "pgf", "PGF": "pgf"}
_BY_NAME_AND_ARGUMENT: dict[tuple[str, str], Kind] = {("m", "t"): "mgf", ("K", "t"): "cgf"}
_BY_NAME_AND_ARGUMENT |= {("G", "s"): "pgf", ("G", "z"): "pgf", ("G", "t"): "pgf"}
_BY_EVENT: dict[str, Kind] = {"=": "density", "<=": "cdf", ">": "survival"}
_USUAL_VARIABLES = ("x", "y", "z", "t", "u", "k", "j", "i", "n", "r", "s", "v", "w")


@dataclass
class _Case:
    formula: Formula
    supports: list[list[Stretch]] = field(default_factory=list)
    has_its_own: bool = False
    """Whether a support stood in the formula's own clause."""


def argument_of(head: tree.Call) -> Node:
    """The x of `f(x)`, `f(x, theta)` or `P(X = x)`."""
    argument = head.arguments[0]
    if not isinstance(argument, tree.Relation):
        return argument
    if len(argument.signs) > 1 or argument.signs[0] not in _BY_EVENT:
        raise argument.refusal("Give P(X = x), P(X <= x) or P(X > x).")
    return argument.sides[1]


def letter_of(statements: Sequence[Statement]) -> str | None:
    """The name that the formulas are functions of. A table's rows have none, though a row may be `p(theta)`."""
    formulas = [each for each in statements if isinstance(each, Formula)]
    arguments = [argument_of(formula.head) for formula in formulas]
    names = [argument.name for argument in arguments if isinstance(argument, tree.Name)]
    if names and len(names) == len(arguments) and len(set(names)) == 1:
        return names[0]
    known = {each.node.text for each in statements if isinstance(each, Property) and each.word == "known"}
    return next((name for name in names if name in _USUAL_VARIABLES and name not in known), None)


def kind_of(statements: Sequence[Statement], letter: str | None) -> Kind:
    heads = [each.head for each in statements if isinstance(each, Formula)]
    on_a_list = any(isinstance(each, Values) and each.node.text == letter for each in statements)
    kinds = [_kind(head, letter, on_a_list) for head in heads]
    for head, kind in zip(heads, kinds, strict=True):
        if kind != kinds[0]:
            raise head.refusal(
                f"{heads[0].text} and {head.text} are different kinds of function. Give one.", "ambiguous"
            )
    return kinds[0]


def _kind(head: tree.Call, letter: str | None, on_a_list: bool) -> Kind:
    if isinstance(event := head.arguments[0], tree.Relation):
        return _BY_EVENT[event.signs[0]]
    kind = _BY_NAME.get(head.name) or _BY_NAME_AND_ARGUMENT.get((head.name, letter or ""), "density")
    return "density" if kind in GENERATING and (on_a_list or letter is None) else kind


def concerns(statement: Statement, letter: str) -> bool:
    """Whether a statement is about the variable, and so a support."""
    about = isinstance(statement, Values | Property | Condition)
    return about and any(name.name == letter for name in free_names(statement.node))


def generating_law(statements: Sequence[Statement], kind: Kind, argument: Symbol, t: Symbol, builder: Builder) -> Law:
    first, *others = (each for each in statements if isinstance(each, Formula))
    if others:
        raise others[0].head.refusal("A generating function is given by one formula.", "ambiguous")
    origin = S.One if kind == "pgf" else S.Zero
    body = _deferred(first.node, builder.binding({argument.name: sympy.exp(t) if kind == "pgf" else t}), kind)
    needs = [
        Need(replaced(part, {argument: origin}), "A generating function must exist near the origin, which needs")
        for each in statements
        if isinstance(each, Condition) and concerns(each, argument.name) and kind != "pgf"
        for part in stretches.conjuncts(each.node, builder)
        if isinstance(part, sympy.Lt | sympy.Gt)
    ]
    return Law(None, generating=(body, t), needs=tuple(needs))


def typed_law(
    statements: Sequence[Statement], kind: Kind, letter: str, builder: Builder
) -> tuple[Law, list[Relational]]:
    """The law, and the ranges that its supports state in passing, as `0 < x < theta < 1` does."""
    x = builder.symbols[letter]
    cases: list[_Case] = []
    overall: list[list[Stretch]] = []
    ranges: list[Relational] = []
    for statement in statements:
        if isinstance(statement, Formula):
            cases.append(_case(statement, x, builder))
        elif concerns(statement, letter):
            support = _support(statement, x, builder, ranges)
            open_cases = [case for case in cases if not case.has_its_own or case.formula.clause == statement.clause]
            if open_cases and not open_cases[-1].formula.otherwise:
                open_cases[-1].supports.append(support)
                open_cases[-1].has_its_own = open_cases[-1].formula.clause == statement.clause
            else:
                overall.append(support)
    found = [(case.formula, stretch) for case in cases for stretch in _where(case, overall, x, builder)]
    if not found:
        raise cases[0].formula.node.refusal("The formula is 0 everywhere.", "not-a-distribution")
    discrete = found[0][1].listed
    for formula, stretch in found:
        if stretch.listed != discrete:
            raise formula.head.refusal(
                "One support is a list of values and another an interval, and a model cannot be partly continuous. "
                f"If it is discrete, list all the values, as in `{x.name} = 1,2,...`.",
                "ambiguous",
            )
    found = [
        (formula, stretch) for formula, stretch in found if kind != "density" or not _is_zero(formula.node)
    ] or found
    deferred = tuple((_deferred(formula.node, builder, kind), stretch) for formula, stretch in found)
    return Law(discrete, deferred, cumulative=kind != "density"), ranges


def refuse_other_support(law: Law, statements: Sequence[Statement], x: Symbol, builder: Builder) -> None:
    """A support may be repeated after a family, but one that differs would ask for another distribution."""
    ends = [(found[0].lower, found[-1].upper) for part in law.walk() if (found := part.stretches())]
    for statement in (each for each in statements if concerns(each, x.name)):
        stated = _support(statement, x, builder, [])
        stated = [stretches.whole_numbers(each) for each in stated] if law.discrete else stated
        if (stated[0].lower, stated[-1].upper) not in ends or (stated[0].listed and not law.discrete):
            raise statement.node.refusal(
                "A family has its own support, and this is not it. For another one, type the formula.", "ambiguous"
            )


def _case(formula: Formula, x: Symbol, builder: Builder) -> _Case:
    argument = argument_of(formula.head)
    if (place := builder.build(argument)) == x:
        return _Case(formula)
    if place.has(x):
        raise argument.refusal(f"Give the function at {x.name} itself, or at one value.")
    return _Case(formula, [stretches.listed([argument], builder)], has_its_own=True)


def _support(statement: Statement, x: Symbol, builder: Builder, ranges: list[Relational]) -> list[Stretch]:
    if isinstance(statement, Values):
        return stretches.listed(statement.items, builder)
    if isinstance(statement, Property):
        if statement.word == "known":
            raise statement.node.refusal(f"{x.name} is the variable, so it cannot be a known constant.")
        whole = stretches.whole_numbers(Stretch())
        return [{"real": Stretch(), "positive": Stretch(lower=S.Zero), "integer": whole}[statement.word]]
    parts = stretches.conjuncts(statement.node, builder)
    ranges += [part for part in parts if not part.has(x)]
    return stretches.common(
        [stretches.satisfying(part, x, statement.node) for part in parts if part.has(x)], statement.node
    )


def _where(case: _Case, overall: Sequence[list[Stretch]], x: Symbol, builder: Builder) -> list[Stretch]:
    formula = case.formula
    if formula.otherwise:
        if not _is_zero(formula.node):
            raise formula.node.refusal("Only 0 can hold `otherwise`. Say where this formula holds.")
        return []
    if not case.supports and not overall:
        choices = f"`{x.name} > 0`, `0 < {x.name} < 1`, `{x.name} real` or `{x.name} = 0,1,...`"
        raise formula.head.refusal(f"The support is missing. Add it, as in {choices}.", "ambiguous")
    return stretches.common([*case.supports, *overall], formula.head)


def _is_zero(node: Node) -> bool:
    return isinstance(node, tree.Number) and node.value == 0


def _deferred(node: Node, builder: Builder, kind: Kind) -> Deferred:
    def formula(signed: Signed) -> Expr:
        built = Builder({name: value.xreplace(signed) for name, value in builder.symbols.items()}).build(node)
        return 1 - built if kind == "survival" else sympy.exp(built) if kind == "cgf" else built

    return formula
