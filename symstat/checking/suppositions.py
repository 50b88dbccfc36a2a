"""What the words and the form of a statement say beyond its truth: conditions, methods, estimators and doubts."""

import re
from collections.abc import Callable

import sympy
from sympy import Expr

from symstat.algebra.tidy import is_zero
from symstat.checking import givens, names, words
from symstat.checking.comparison import RELATIONS
from symstat.checking.estimators import as_statistic, solved
from symstat.checking.judging import Judgement
from symstat.checking.meanings import builder_for
from symstat.checking.passages import Passage
from symstat.checking.reader import Met, Reader
from symstat.checking.setting import FAILURES, Unsettled
from symstat.checking.statements import Statement, statement_of
from symstat.checking.views import is_number
from symstat.checking.world import World
from symstat.models.declare import declare
from symstat.notation import tree
from symstat.notation.tree import Node
from symstat.sampling.statistic import is_random

Change = Callable[[World], World]
_USUAL_PARAMETERS = ("theta", "lambda", "p")


def _unchanged(world: World) -> World:
    return world


def comes_first(passage: Passage, world: World, position: int) -> bool:
    """`.. for k > 0` and `.., where g(m) = ..` govern the formula before them."""
    follows = passage.joint == "comma" and not passage.lead or bool(passage.lead) and words.qualifies(passage.lead)
    if not position or not follows or not passage.signs or passage.continues:
        return False
    try:
        statement = statement_of(passage, world)
    except FAILURES:
        return False
    first = statement.sides[0]
    if set(statement.signs) <= RELATIONS.keys():
        return True
    is_new = isinstance(first, tree.Call) and first.name in ("g", "h") and not first.primes and not world.knows(first.name)
    is_number_given = isinstance(first, tree.Name) and isinstance(statement.sides[1], tree.Number) and len(statement.signs) == 1
    return bool(passage.lead) and first is not None and (is_new or is_number_given or names.is_free(world, first))


def supposition(reader: Reader, passage: Passage, statement: Statement) -> Change | None:
    """None where the statement is a claim."""
    world, first = reader.world, statement.sides[0]
    assert first is not None
    name = first.name if isinstance(first, tree.Name) else ""
    is_variable = name.islower() and names.is_observation(world, name) or name in ("i", "j") and not world.knows(name)
    if statement.signs == ("~",):
        return _distribution(world, passage, first)
    if statement.is_listed or is_variable and statement.signs[0] in ("=", "in", "!=", "->"):
        return _unchanged
    if name == world.sample.n.name and statement.signs == ("->",):
        return _unchanged
    if len(statement.signs) == 1 and re.fullmatch(r"(?:\\mathrm\{d\}|d)\s*[uvw]", first.text) and not world.knows(first.text[-1]):
        return _unchanged
    if not set(statement.signs) <= {*RELATIONS, "in"}:
        return None
    sides = tuple(side for side in statement.sides if side)
    if statement.signs == ("in",) and isinstance(sides[1], tree.Name):
        return _unchanged
    try:
        relations = builder_for(reader).relations(tree.Relation(sides, statement.signs, statement.places, span=first.span))
    except Unsettled:
        return None
    return _conditions(reader, passage, relations)


def _conditions(reader: Reader, passage: Passage, relations: list[sympy.Basic]) -> Change | None:
    world, everything = reader.world, sympy.Tuple(*relations)
    is_supposed = words.supposes(passage.lead) or passage.joint == "comma" and not passage.lead
    if is_random(everything) or everything.has(*world.setting.without_hats):
        is_plain = Met.OPERATOR not in reader.met and Met.LIKELIHOOD not in reader.met
        return _unchanged if is_plain and (is_supposed or everything.has(*world.setting.unknowns)) else None
    is_free = bool(everything.free_symbols - {*world.sample.region.symbols}) and Met.OPERATOR not in reader.met
    if not everything.free_symbols or not (is_supposed and Met.SAMPLING not in reader.met or is_free):
        return None
    if Met.OPERATOR in reader.met and not words.supposes(passage.lead):
        return None

    def change(start: World) -> World:
        for relation in relations:
            start = givens.supposing(start, relation) or start
        return start

    return change


def _distribution(world: World, passage: Passage, subject: Node) -> Change:
    """Restating the model claims nothing."""
    model = world.setting.model
    if model is None or not (isinstance(subject, tree.Name) and names.is_observation(world, subject.stem)):
        raise Unsettled("no_distribution")
    try:
        stated = declare(re.split(r"~|∼|\\sim", passage.text)[1])
    except FAILURES:
        raise Unsettled("no_distribution") from None
    own = {symbol: model.symbols.get(name, symbol) for name, symbol in stated.symbols.items()} | {stated.variable: model.variable}
    formulas = [[(each.formula, each.lower, each.upper) for each in one.pieces] for one in (stated, model)]
    pairs = zip(sympy.flatten(formulas[0]), sympy.flatten(formulas[1]), strict=False)
    if len(stated.pieces) != len(model.pieces) or not all(a.xreplace(own) == b or is_zero(a.xreplace(own) - b) for a, b in pairs):
        raise Unsettled("other_model")
    return _unchanged


def method_shown(side: Node, world: World) -> str | None:
    """By a hat's subscript, or by the likelihood's own notation."""
    if named := names.method_of(side):
        return named
    calls = (each for each in side.walk() if isinstance(each, tree.Call) and not world.knows(each.name))
    return "likelihood" if any(each.name in ("L", "l", "ell") for each in calls) else None


def after_equation(found: Judgement) -> Change | None:
    """A true moment equation for one unknown gives its estimator from there on."""
    reading, view = found.reading, found.view
    if view is None or Met.SPREAD in reading.met or reading.link.sign not in ("=", "≈") or view.kind == "taylor":
        return None
    setting, gap = reading.world.setting, reading.left - reading.right
    if view.kind not in ("population", "maximum") or not is_random(gap):
        return None
    present = tuple(unknown for unknown, hat in setting.hats.items() if gap.has(unknown, hat))
    for side, other in ((reading.left, reading.right), (reading.right, reading.left)):
        base, power = side.as_base_exp()
        unknown = setting.without_hats.get(base, base)
        if unknown in setting.unknowns and power.is_Integer and (power == 1 or unknown.is_positive) and not other.has(base, unknown):
            value = as_statistic(reading.world, other.xreplace(setting.hats)) ** (1 / power)
            return lambda world: world.adding(estimators={unknown: value})
    if len(present) != 1 or view.kind == "maximum" or len(setting.unknowns) > 1:
        return _unchanged
    gap = gap.xreplace(setting.without_hats)
    if reading.world.sample.same(as_statistic(reading.world, gap.xreplace(setting.hats)), sympy.S.Zero):
        return _unchanged
    estimators = solved(reading.world.sample, [gap], present)
    return lambda world: world.adding(estimators=estimators)


def doubt(passage: Passage, found: Judgement, is_spoken: bool) -> str | None:
    """Why a false link may not be what the writer meant."""
    reading, world = found.reading, found.reading.world
    sides: tuple[Expr, Expr] = (reading.left, reading.right)
    free = sympy.Tuple(*sides).free_symbols - {*world.sample.region.symbols, *world.setting.without_hats, world.setting.x}
    if free and reading.link.is_alone and words.demands(passage.lead):
        return "demanded"
    if words.obscures(passage.lead, passage.trail) and (reading.link.left is reading.link.head or passage.trail):
        return "words_matter"
    if Met.GUESS in reading.met or is_spoken and len(world.setting.unknowns) > 1:
        return "guessed"
    if world.setting.model is None and Met.OPERATOR in reading.met:
        alone = [each for each in free if each.name in _USUAL_PARAMETERS and not all(side.has(each) for side in sides)]
        return "needs_model" if alone else None
    is_sampled = any(is_random(side) or side.has(*world.setting.without_hats) for side in sides) or Met.SPREAD in reading.met
    has_decimals = any(isinstance(each, tree.Number) and each.places for each in reading.link.right.walk())
    if world.setting.data is None and is_sampled and has_decimals and is_number(world.settled(sides[1])):
        return None if found.view and found.view.is_numeric else "needs_data"
    return None
