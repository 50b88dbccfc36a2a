"""Probabilities, and the model's own functions: f(x), p(x), F(x) and M(t)."""

from collections.abc import Iterator
from typing import Any

import sympy
from sympy import Basic, Dummy, Expr, Piecewise, S
from sympy.core.relational import Relational

from symstat.algebra.guards import substituted
from symstat.algebra.region import Region
from symstat.checking.meaning import quantities
from symstat.checking.meaning.reader import Met, Reader
from symstat.checking.meaning.setting import Unsettled
from symstat.checking.meaning.world import Formula, within_steps
from symstat.models.model import Model
from symstat.moments.expectation import probability
from symstat.moments.record import Evaluation
from symstat.notation import tree
from symstat.notation.builder import Builder
from symstat.notation.tree import Node
from symstat.sampling.laws import law_of_sum
from symstat.sampling.sample import Sample
from symstat.sampling.statistic import Largest, Observation, PowerSum, Smallest, is_random, random_parts

MODEL_FUNCTIONS = ("f", "p", "F", "M", "K")
_LOOSENED = {sympy.Lt: sympy.Le, sympy.Le: sympy.Lt, sympy.Gt: sympy.Ge, sympy.Ge: sympy.Gt}


def taken(reader: Reader, found: Evaluation, of: Basic) -> Expr:
    reader.met |= Met.OPERATOR
    reader.conditions += found.conditions
    return quantities.Missing.of(of) if found.value is None else found.value


def _model(reader: Reader) -> Model:
    if reader.setting.model is None:
        raise Unsettled("needs_model")
    return reader.setting.model


def is_event(reader: Reader, node: Node, builder: Builder) -> bool:
    return isinstance(tree.bare(node), tree.Relation | tree.Logic) and is_random(_event(reader, [node], builder))


def _event(reader: Reader, nodes: list[Node] | tuple[Node, ...], builder: Builder) -> Basic:
    """A small x is the observation too, unless it is compared with a capital one."""
    event = sympy.And(*map(builder.condition, nodes))
    if reader.slip == "strict_for_weak":
        swapped = {
            each: _LOOSENED[type(each)](*each.args) for each in event.atoms(Relational) if type(each) in _LOOSENED
        }
        event = event.xreplace(swapped)
    return event if is_random(event) else event.xreplace({reader.setting.x: reader.setting.observation})


def chance(reader: Reader, node: tree.Call, builder: Builder) -> Expr:
    event = _event(reader, node.arguments, builder)
    known = [each for each in node.given if node.bar and is_event(reader, each, builder)]
    given = _event(reader, known, builder) if known else S.true
    value = _probability(reader, event if _is_further_out(reader, event, given) else sympy.And(event, given))
    value = value / _probability(reader, given) if known else value
    options = [reader.quantity(node, "probability", value), *(value + each for each in _believed_errors(reader, event))]
    return reader.choose(node, options)


def _believed_errors(reader: Reader, event: Basic) -> Iterator[Expr]:
    """The error in one probability passes to its complement, to events that it is part of, and to its instances."""
    ends = {side for each in event.atoms(Relational) for side in each.args if not is_random(side)}
    bounds = sorted({end + step for end in ends for step in (0, 1, -1)}, key=str)
    for (kind, true), believed in reader.world.values.items():
        if kind == "probability":
            error = believed - true
            letters = error.free_symbols - {*reader.sample.region.symbols, *reader.setting.without_hats}
            instances = [substituted(error, dict.fromkeys(letters, bound)) for bound in bounds] if letters else [error]
            yield from (sign * each for each in instances for sign in (1, -1))


def _is_further_out(reader: Reader, event: Basic, given: Basic) -> bool:
    """`X > s + t` implies `X > s`, where a free letter is a further time or count."""
    if type(event) is not type(given) or not isinstance(event, sympy.Gt | sympy.Ge) or event.lhs != given.lhs:
        return False
    further = event.rhs - given.rhs
    if further.is_Symbol and further not in reader.sample.region.symbols:
        reader.conditions.append(sympy.Ge(further, 0, evaluate=False))
        reader.conditions += _on_support(_model(reader), given.rhs) if given.rhs.is_Symbol else []
    return reader.region(further).sign(further, weak=True) == 1


def conditional_mean(reader: Reader, node: tree.Call, builder: Builder) -> Expr:
    event, statistic = _event(reader, node.given, builder), builder.build(node.arguments[0])
    if node.name != "E" or not quantities.is_single(sympy.Tuple(event, statistic)):
        raise Unsettled("unknown_name", name=node.text)
    share = _probability(reader, event)
    return quantities.expectation(reader, statistic * Piecewise((1, event), (0, True))) / share


def _probability(reader: Reader, event: Basic) -> Expr:
    model, sample, parts = _model(reader), reader.sample, random_parts(event)
    if len(parts) == 1 and isinstance(parts[0], Largest | Smallest) and isinstance(event, Relational):
        # The maximum is below a bound, and the minimum above one, just when every observation is.
        event = event if event.lhs == parts[0] else event.reversed
        if event.lhs == parts[0] and event.rel_op not in ("==", "!="):
            for_all = event.rel_op.startswith("<") == isinstance(parts[0], Largest)
            each = (event if for_all else event.negated).xreplace({parts[0]: reader.setting.observation})
            everyone = _probability(reader, each) ** sample.n
            return everyone if for_all else 1 - everyone
    if len(parts) > 1 and isinstance(event, sympy.And) and all(map(quantities.is_single, event.args)):
        groups = ([each for each in event.args if each.has(part)] for part in parts)
        return sympy.Mul(*(_probability(reader, sympy.And(*group)) for group in groups))
    if reader.mode == "chebyshev" and (bound := _by_chebyshev(reader, event)) is not None:
        return bound
    observed: Any = parts[0] if parts else None
    variable = sample.x
    is_sum = len(parts) == 1 and isinstance(observed, PowerSum) and observed.is_plain and not event.has(sympy.Abs)
    if is_sum and (law := law_of_sum(sample, observed.of(sample.x))):
        model, variable = law.model, law.model.variable
        event = event.xreplace({observed: law.shape.shift + law.shape.scale * observed})
    elif len(parts) != 1 or not isinstance(observed, Observation) or event.has(*reader.setting.without_hats):
        reader.met |= Met.NONLINEAR | Met.OPERATOR | Met.SAMPLING
        return quantities.Opaque.of(event)
    # The engine takes the model's variable for the observation, so a bound named x needs another name.
    event = event.xreplace({reader.setting.x: sample.x})
    for side in (side for relation in event.atoms(Relational) for side in relation.args):
        if side.is_Symbol and side not in sample.region.symbols and side not in reader.ranges:
            reader.conditions += _on_support(model, side)
    renamed = {each: Dummy(each.name, **each.assumptions0) for each in (sample.x, variable)}
    region = reader.region(event)
    symbols, constraints = (
        tuple(each.xreplace(renamed) for each in part) for part in (region.symbols, region.constraints)
    )
    event = event.xreplace({**renamed, observed: variable})
    found = probability(model, event, Region(symbols, constraints, region.integers))
    return taken(reader, found, event).xreplace({new: old for old, new in renamed.items()})


def _by_chebyshev(reader: Reader, event: Basic) -> Expr | None:
    """P(|U| > c) is E[U^2]/c^2, less a gap that is not negative."""
    if (
        not isinstance(event, Relational)
        or event.rel_op in ("==", "!=")
        or not isinstance(event.gts, sympy.Abs)
        or is_random(event.lts)
    ):
        return None
    reader.conditions.append(sympy.Gt(event.lts, 0, evaluate=False))
    square = quantities.expectation(reader, quantities.statistic_of(reader, event.gts.args[0] ** 2))
    return square / event.lts**2 - sympy.Symbol(f"gap#{event}", nonnegative=True)


def _on_support(model: Model, value: Expr) -> list[Relational]:
    return within_steps(Sample(model), value) if model.discrete else Sample(model).within_support(value)


def model_function(reader: Reader, node: tree.Call, builder: Builder) -> Expr:
    sample, setting = reader.sample, reader.setting
    argument = builder.build(node.arguments[0])
    variable = _whose(reader, node, builder)
    if node.name in ("M", "K"):
        t = argument if argument.is_Symbol else Dummy("t", real=True)
        earlier = len(reader.conditions)
        value = quantities.expectation(reader, sympy.exp(t * variable))
        value = (sympy.log(value) if node.name == "K" else value).diff(t, node.primes)
        reader.conditions[earlier:] = [substituted(each, {t: argument}) for each in reader.conditions[earlier:]]
        return reader.quantity(node, "function", Formula((t,), value)(argument))
    is_own = isinstance(variable, Observation)
    if node.name == "F" or not is_own:
        if node.name != "F" and _model(reader).discrete:
            return _probability(reader, sympy.Eq(variable, argument, evaluate=False))
        at = argument if argument.is_Symbol or (not (node.primes or is_random(argument)) and is_own) else setting.x
        value = _probability(reader, sympy.Le(variable, at, evaluate=False))
        if value.has(quantities.Opaque):
            raise Unsettled("no_distribution")
        at, order = at.xreplace({setting.x: sample.x}), node.primes + (node.name != "F")
        value = Formula((at,), value.diff(at, order))(argument) if at.is_Symbol else value
        return reader.quantity(node, "probability", value)
    return reader.quantity(node, "function", density(reader, argument.xreplace({setting.x: sample.x}), node.primes))


def _whose(reader: Reader, node: tree.Call, builder: Builder) -> Expr:
    """`f_Y(t)` is about Y, and so is `f(y)` once the text has defined Y."""
    letter = node.arguments[0].text.upper()
    named = reader.world.names.get(letter) if node.index is None and node.name not in ("M", "K") else None
    if named is None and letter in reader.setting.described and letter != reader.sample.x.name.upper():
        raise Unsettled("no_distribution")
    found = named if node.index is None else builder.build(node.index)
    return found if isinstance(found, Expr) and is_random(found) else reader.setting.observation


def density(reader: Reader, argument: Expr, order: int = 0) -> Expr:
    """The formula of the piece on which the argument lies, or else all of them. An observation is on the support."""
    model, x = _model(reader), reader.sample.x
    if not model.pieces:
        raise Unsettled("no_distribution")
    reader.met |= Met.OPERATOR
    is_free = argument.is_Symbol and argument not in reader.ranges and argument not in model.region.symbols
    reader.conditions += _on_support(model, argument) if is_free else []
    region, cases = reader.region(argument), []
    for piece in model.pieces:
        formula = Formula((x,), piece.formula.diff(x, order) if order else piece.formula)(argument)
        inside = sympy.And(argument >= piece.lower, argument <= piece.upper)
        holds = (
            True
            if len(model.pieces) == 1 and is_random(argument)
            else None
            if is_random(argument)
            else region.holds(inside)
        )
        if holds:
            return formula
        if holds is None:
            cases.append((formula, sympy.Eq(argument, piece.lower) if piece.lower == piece.upper else inside))
    return Piecewise(*cases, (0, True))
