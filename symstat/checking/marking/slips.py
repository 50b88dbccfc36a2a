"""Known slips, tried in turn: made on purpose on the true side, or undone on the written one."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import sympy
from sympy import Expr, Rational, S

from symstat.algebra.clock import check_time
from symstat.algebra.tidy import tidy
from symstat.checking.meaning import names
from symstat.checking.meaning.reader import Met, Reader
from symstat.checking.meaning.setting import FAILURES
from symstat.checking.meaning.world import World
from symstat.checking.record import Slip
from symstat.checking.truth.comparison import View, seems_true
from symstat.checking.truth.decimals import approximately
from symstat.checking.truth.judging import Judge, Judgement
from symstat.checking.truth.views import Reading
from symstat.estimation.summaries import central_moment
from symstat.moments.expectation import expectation, probability
from symstat.notation import tree
from symstat.notation.builder import Builder
from symstat.notation.tree import Node
from symstat.sampling.statistic import PowerSum, is_random, random_parts

Repair = tuple[str, Node, Callable[..., Any]]
"""A slip's name, a written part, and the change that would undo the slip there."""

_MOST_REPAIRS = 60
_IN_OPERATORS = {
    "E_through_function": ("E",),
    "Var_through_function": ("Var",),
    "variances_subtracted": ("Var",),
    "constant_not_squared": ("Var",),
    "strict_for_weak": ("P",),
}


def likely_slip(judge: Judge, found: Judgement) -> Slip | None:
    view = found.view
    if view is None or judge.link.sign not in ("=", "≈"):
        return None
    for attempts in (_in_operators, _by_convention, _telling_repairs, _on_the_value, _plain_repairs, _last_resorts):
        with suppress(*FAILURES):
            for slip in attempts(judge, found.reading, view):
                return slip
    return None


def _calls(reading: Reading) -> list[tree.Call]:
    return [each for side in reading.link.sides for each in side.walk() if isinstance(each, tree.Call)]


def slips_in_operators(judge: Judge) -> Iterator[str]:
    called = {call.name for call in _calls(judge.read("leading"))}
    for name, operators in _IN_OPERATORS.items():
        if called & set(operators) and replace(judge, slip=name).seems_true():
            yield name


def _in_operators(judge: Judge, reading: Reading, view: View) -> Iterator[Slip]:
    squares = any(isinstance(tree.bare(call.arguments[0]), tree.Power) for call in _calls(reading) if call.name == "E")
    slopes = any(call.primes for call in _calls(reading))
    special = {
        "E_through_function": squares and "square_of_mean",
        "constant_not_squared": slopes and "slope_not_squared",
    }
    yield from (Slip(special.get(name) or name) for name in slips_in_operators(judge))
    if slopes and replace(judge, slip="slope_at_parameter").seems_true():
        yield Slip("slope_at_parameter")


def _by_convention(judge: Judge, reading: Reading, view: View) -> Iterator[Slip]:
    """The formula belongs to the same family under another convention."""
    world, model = judge.world, judge.world.setting.model
    if model is None or not reading.left_met & (Met.OPERATOR | Met.HAT) or view.is_numeric:
        return
    x = model.variable
    for name, turned, shift in _conventions(world) if len(model.unknowns) == 1 or Met.HAT not in reading.met else ():
        moments = {x**order: world.sample.population((x + shift) ** order).value for order in (1, 2)}
        if None not in moments.values():
            other = world.believing(
                {power: value.xreplace(turned) for power, value in moments.items() if value is not None}
            )
            if replace(judge, world=other).seems_true() or (not shift and _gives(view, view.left.xreplace(turned))):
                yield Slip(name)
    if model.components and any(
        subject.kind in ("variance", "deviation") for subject in reading.reader.subjects.values()
    ):
        within = [
            part.weight * (central_moment([expectation(part.model, x**order).value for order in (1, 2)]))
            for part in model.components
        ]
        if _gives(view, sympy.Add(*within)):
            yield Slip("mixture_variance")
    if model.discrete and any(call.name == "P" for call in _calls(reading)) and world.sample.support[0].is_Integer:
        for value in range(world.sample.support[0], world.sample.support[0] + 8):
            term = world.settled(probability(model, sympy.Eq(x, value)).value)
            if _gives(view, view.left + term) or _gives(view, view.left - term):
                yield Slip("term_of_probability")


def _conventions(world: World) -> Iterator[tuple[str, dict[Expr, Expr], int]]:
    model = world.setting.model
    assert model is not None
    (lower, upper), x = world.sample.support, model.variable
    for unknown in model.unknowns:
        span = model.region.span(unknown)
        if model.discrete and upper.is_infinite and span == (0, 1):
            for shift in (0, 1 if lower == 0 else -1):
                yield from (
                    ("other_geometric", turned, shift) for turned in ({unknown: 1 - unknown}, {}) if turned or shift
                )
        elif not model.discrete and span == (0, float("inf")) and upper.is_infinite and lower == 0:
            exponents = [each.args[0] for piece in model.pieces for each in piece.formula.atoms(sympy.exp)]
            if any(each.has(unknown) and each.has(x) for each in exponents):
                yield "rate_for_scale", {unknown: 1 / unknown}, 0


def _gives(view: View, value: Expr) -> bool:
    """Whether the written side is this value. Rounded numbers inside it may leave it a little off."""
    if view.is_numeric and not view.tolerance and value.is_number:
        first, second = approximately(value), approximately(view.right)
        return first is not None and second is not None and abs(first - second) <= 1e-3 * abs(second)
    return seems_true(replace(view, left=value))


def _repaired(judge: Judge, repairs: Iterator[Repair]) -> Iterator[Slip]:
    for _, (name, node, change) in zip(range(_MOST_REPAIRS), repairs, strict=False):
        with suppress(ArithmeticError, ValueError, TypeError):
            if replace(judge, changes={node: change}).seems_true():
                yield Slip(name, node)


def _telling_repairs(judge: Judge, reading: Reading, view: View) -> Iterator[Slip]:
    return _repaired(
        judge,
        (
            repair
            for side in (reading.link.right, reading.link.left)
            for node in side.walk()
            for repair in _of_statistics(reading, node)
        ),
    )


def _of_statistics(reading: Reading, node: Node) -> Iterator[Repair]:
    reader, sample = reading.reader, reading.world.sample
    subject, value = reader.subjects.get(node), reader.seen.get(node)
    if value is None or value.is_Matrix:
        return
    if isinstance(node, tree.Call) and node.primes:
        yield "slope_not_squared", node, lambda value, _: value**2
        yield "slope_squared", node, lambda value, _: sympy.sqrt(abs(value))
        yield "slope_sign", node, lambda value, _: abs(value)
        yield "slope_at_parameter", node.arguments[0], lambda *_: sample.moment(1).value
    if (
        isinstance(node, tree.Call)
        and subject
        and subject.kind == "moment"
        and sympy.expand(subject.of) == sample.x**2 - sample.x
    ):
        yield "factorial_moment", node, lambda value, _: value + sample.moment(1).value
    if (
        isinstance(node, tree.Big)
        and node.variable
        and node.variable.name == sample.x.name
        and node is not reading.link.left
    ):
        yield "factor_x_missing", node.body, lambda value, builder: value * builder.lookup(sample.x.name)
    parts = random_parts(value)
    if isinstance(node, tree.Power) and len(parts) == 1 and isinstance(parts[0], PowerSum) and value == parts[0] ** 2:
        yield "square_of_sum", node, lambda *_: sample.total_of(parts[0].of(sample.x) ** 2)
    if Met.SPREAD in reading.met:
        yield from _of_spreads(reader, node, value)


def _of_spreads(reader: Reader, node: Node, value: Expr) -> Iterator[Repair]:
    n, subject = reader.world.settled(reader.sample.n), reader.subjects.get(node)
    settled = reader.world.settled(value)
    if isinstance(node, tree.Number | tree.Group) and settled == n - 1:
        yield "n_minus_one", node, lambda value, _: value + 1
    if isinstance(node, tree.Number) and Met.ERROR in reader.met and 1 < node.value < 3.5:
        yield (
            "quantile",
            node,
            lambda *_: names.normal_quantile(reader, node, (1 - (reader.level or names.USUAL_LEVEL)) / 2),
        )
    is_variance = (isinstance(node, tree.Number) and node.places) or (subject and subject.kind == "variance")
    if is_variance and Met.ERROR in reader.met:
        yield "variance_for_error", node, lambda value, _: sympy.sqrt(value)
    if isinstance(node, tree.Call) and node.name == "sqrt":
        top = tree.bare(node.arguments[0])
        top = tree.bare(top.top) if isinstance(top, tree.Quotient) else top
        for factor in top.factors if isinstance(top, tree.Product) else ():
            yield "root_reach", factor, lambda value, _: value**2


def _on_the_value(judge: Judge, reading: Reading, view: View) -> Iterator[Slip]:
    true, world = view.left, judge.world
    n = world.settled(world.sample.n)
    kinds = {subject.kind for node, subject in reading.reader.subjects.items() if node is tree.bare(reading.link.left)}
    is_spread, is_error = bool(reading.met & Met.SPREAD), bool(reading.met & Met.ERROR) or "deviation" in kinds
    has_root = any(call.name == "sqrt" for call in _calls(reading))
    if "quantile" in kinds:
        yield Slip("quantile")
    candidates = [
        ("wrong_root" if has_root and Met.HAT in reading.met else "sign", -true, True),
        ("variance_for_error", true**2, is_error),
        ("error_for_variance", sympy.sqrt(true), "variance" in kinds),
        ("n_for_root", true / sympy.sqrt(n), n != 1),
        ("root_for_n", true * sympy.sqrt(n), n != 1 and not is_error),
        ("n_missing", true * sympy.sqrt(n), n != 1),
        ("factor_n", true * n, n != 1),
        ("factor_n", true / n, n != 1),
        *(("n_minus_one", true * (n / (n - 1)) ** power, n != 1) for power in (1, -1, S.Half, -S.Half)),
        ("reciprocal", 1 / true, true != 0),
        *(
            ("decimal_point", true * S(10) ** power, view.is_numeric)
            for power in (-1, 1, -2, 2, *([-S.Half, S.Half] * has_root))
        ),
    ]
    if is_spread and world.setting.model and len(world.setting.unknowns) == 1 and world.method != "likelihood":
        slope = world.settled(abs(world.derivation.delta.weights([0])[0, 0]))
        candidates += [
            (
                "slope_squared" if is_error else "slope_not_squared",
                true * (slope if is_error else 1 / slope),
                not slope.is_number,
            )
        ]
        candidates += [("slope_missing", true / slope ** (1 if is_error else 2), slope != 1)]
    if Met.HAT in reading.met and is_random(reading.right) and reading.left in world.setting.without_hats:
        there = world.at_population(1 / reading.right)
        candidates.append(("reciprocal", view.right, there is not None and seems_true(replace(view, right=there))))
    for name, value, applies in candidates:
        check_time()
        is_close = name == "n_minus_one" and view.is_numeric
        if applies and (seems_true(replace(view, left=value)) if is_close else _gives(view, value)):
            yield Slip(name)
    if Met.ERROR in reading.met and isinstance(reading.link.left, tree.Call) and reading.link.left.name == "CI":
        own = names.normal_quantile(
            reading.reader, reading.link.left, (1 - (reading.link.level or names.USUAL_LEVEL)) / 2
        )
        for tail in (Rational(1, 20), Rational(1, 40), Rational(1, 200), Rational(1, 10)):
            if _gives(view, true / own * names.normal_quantile(reading.reader, reading.link.left, tail)):
                yield Slip("quantile")


def _plain_repairs(judge: Judge, reading: Reading, view: View) -> Iterator[Slip]:
    if isinstance(reading.link.right, tree.Between):
        return iter([Slip("antiderivative")])
    return _repaired(
        judge,
        (repair for side in (reading.link.right, reading.link.left) for repair in _of_algebra(side, reading, view)),
    )


def _of_algebra(side: Node, reading: Reading, view: View) -> Iterator[Repair]:
    for node in side.walk():
        for term in node.terms if isinstance(node, tree.Sum) and len(node.terms) > 1 else ():
            is_root = isinstance(term, tree.Call) and term.name == "sqrt" and Met.HAT in reading.met
            yield "wrong_root" if is_root else "sign_of_term", term, lambda value, _: -value
            yield "square_missing", term, lambda value, _: value**2
    for node in side.walk() if not view.is_numeric else ():
        if isinstance(node, tree.Power) and not isinstance(node.base, tree.Number):
            yield from (("wrong_power", node, partial(_with_power_moved, node, by)) for by in (1, -1))


def _with_power_moved(node: tree.Power, by: int, value: Expr, builder: Builder) -> Expr:
    return value * builder.build(node.base) ** by


def _last_resorts(judge: Judge, reading: Reading, view: View) -> Iterator[Slip]:
    link = reading.link
    if view.is_numeric:
        true, written = approximately(view.left), approximately(view.right)
        is_near = true is not None and written is not None and abs(true - written) < 3 * float(view.tolerance)
        yield Slip("rounding" if is_near else "arithmetic" if Met.OPERATOR not in reading.reader.met else "numbers")
    if is_random(view.both) or view.left == 0:
        return
    if tidy(view.right / view.left, view.region).is_Rational:
        yield Slip("constant_factor")
    gap = view.right - view.left
    for term in link.right.terms if isinstance(link.right, tree.Sum) and len(link.right.terms) > 1 else ():
        share = tidy(gap / judge.world.settled(reading.reader.seen[term]), view.region)
        if share.is_Rational:
            yield Slip("extra_term" if abs(share) == 1 else "coefficient", term)
