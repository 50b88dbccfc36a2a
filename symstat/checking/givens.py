"""Lines that claim nothing: they define a name, put a number to a quantity, or suppose a condition."""

from dataclasses import replace

import sympy
from sympy import Dummy, Expr, Poly, S, Symbol
from sympy.core.relational import Relational

from symstat.algebra.tidy import is_zero, tidy
from symstat.checking import names
from symstat.checking.decimals import whole_decimal
from symstat.checking.estimators import as_statistic, at_data, estimator
from symstat.checking.meanings import builder_for, value_of
from symstat.checking.operators import ANY_FUNCTION
from symstat.checking.quantities import Opaque, is_single
from symstat.checking.reader import Met, Reader
from symstat.checking.views import Reading, is_number
from symstat.checking.world import Formula, Smooth, World
from symstat.notation import tree
from symstat.notation.tree import Node
from symstat.notation.vocabulary import BRACKETED, FUNCTIONS
from symstat.sampling.statistic import is_random, random_parts


def roots_of(gap: Expr, unknown: Expr) -> list[Expr]:
    """Where an expression is zero, if it is linear or quadratic in the unknown or in a power of it."""
    u = Dummy("u", positive=True)
    parts = random_parts(gap)
    held = {part: Dummy(real=True) for part in parts} | {unknown: u}
    top = sympy.together(gap.xreplace(held)).as_numer_denom()[0]
    back = {symbol: part for part, symbol in held.items()}
    if any(power.base == u and power.exp.is_Rational and power.exp.q == 2 for power in top.atoms(sympy.Pow)):
        return [root**2 for root in roots_of(top.xreplace({u: u**2}).xreplace(back), unknown)]
    if not top.is_polynomial(u) or not top.has(u) or sympy.count_ops(top) > 200 or sympy.degree(top, u) > 3:
        return []
    terms = Poly(top, u).all_coeffs()
    while terms[-1] == 0:
        terms.pop()
    if len(terms) == 2:
        return [(-terms[1] / terms[0]).xreplace(back)]
    if len(terms) != 3:
        return []
    a, b, c = terms
    roots = [sympy.sqrt(-c / a)] if b == 0 else [(-b + side * sympy.sqrt(b**2 - 4 * a * c)) / (2 * a) for side in (1, -1)]
    return [root.xreplace(back) for root in roots]


def defined(reader: Reader, left: Node, right: Node, *, anew: bool) -> World | None:
    """The world in which the left side names the right, if it has no meaning yet or the words define it `anew`."""
    world, left = reader.world, tree.bare(left)
    if isinstance(left, tree.Sum) and left.signs == ("-",) and left.terms[0].text.isupper():
        return defined(reader, left.terms[0], tree.Sum((right,), ("-",), span=right.span), anew=anew)
    if isinstance(left, tree.Call):
        return _function(reader, left, right, anew)
    named, power = (tree.bare(left.base), left.exponent) if isinstance(left, tree.Power) else (left, None)
    key = names.key_of(named)
    if key is None or power is not None and (not isinstance(power, tree.Number) or key not in ("S", "s", "S_n", "s_n")):
        return None
    is_borrowed = key in ("L", "l", "U", "I") and world.method != "likelihood" and not world.knows(key)
    if not (names.is_free(world, named) or is_borrowed or (anew or is_matrix_entry(named)) and key in world.names):
        return None
    if any(names.key_of(each) == key for each in right.walk()):
        return None
    if power is None and isinstance(rounded := tree.bare(right), tree.Number) and whole_decimal(rounded):
        return world.adding(names={key: rounded})
    value = value_of(reader, right)
    if value.is_Matrix:
        return world.adding(names={key: value})
    value = value ** (1 / value_of(reader, power)) if power else value
    if isinstance(named, tree.Name) and named.name in (named.stem, f"{named.stem}_i") and is_single(value):
        # Y = log X also gives Y_i, and Y_i = log X_i also gives Y.
        value = value.xreplace(dict.fromkeys(random_parts(value), world.setting.observation))
        indexed = {stem + "_#": value for stem in (named.stem.lower(), named.stem.upper())}
        return world.adding(names={named.stem: value, named.stem.upper(): value, **indexed})
    return world.adding(names={key: value})


def is_matrix_entry(node: Node) -> bool:
    """Names such as `c_12` serve for one matrix after another."""
    return isinstance(node, tree.Name) and node.stem != "I" and isinstance(node.index, tree.Number) and node.index.value > 10


def _function(reader: Reader, call: tree.Call, body: Node, anew: bool) -> World | None:
    world = reader.world
    is_taken = call.name in (*FUNCTIONS.values(), *BRACKETED.values(), "z", "CI", "choose", "B", "beta", "Beta", "C")
    is_taken |= world.setting.model is not None and call.name in ("f", "p", "F", "M", "K", "L", "l", "ell", "U", "I", "CRLB")
    if is_taken or call.primes or world.knows(call.name) and not anew:
        return None
    arguments = [tree.bare(each) for each in call.arguments]
    if any(names.key_of(each) is None for each in arguments) or any(getattr(each, "name", "") == call.name for each in body.walk()):
        return None
    variables = {names.key_of(each): Dummy(names.key_of(each), real=True) for each in arguments}
    places = {each: variables[key] for each in body.walk() if (key := names.key_of(each)) in variables}
    if not places:
        return None
    builder = builder_for(replace(reader, changes={node: lambda *_, own=own: own for node, own in places.items()}))
    value = builder.binding({each.name: variables[names.key_of(each)] for each in places if isinstance(each, tree.Name)}).build(body)
    kept = {key: formula for key, formula in world.functions.items() if key[0] != call.name}
    return replace(world, functions={**kept, (call.name, 0): Formula(tuple(variables.values()), value)})


def implied_function(reading: Reading) -> World | None:
    """`theta_hat = g(Xbar)` and `theta = g(mu)` say what an undefined g is: the estimator."""
    world, setting = reading.world, reading.world.setting
    for call, other in ((reading.left, reading.right), (reading.right, reading.left)):
        if not isinstance(call, Smooth) or other.is_Matrix or other.has(Smooth) or call.args[1] != 0:
            continue
        name, _, argument = call.args
        unknown = setting.without_hats.get(other, other)
        if name.name not in ANY_FUNCTION or setting.model is None or setting.unknowns != (unknown,):
            continue
        (moment,) = world.derivation.moments
        m, mean, statistic = Dummy("m", real=True), world.sample.mean_of(moment.statistic), estimator(world, unknown)
        there = world.at_population(argument)
        if there is None or not is_zero(there - moment.value, world.sample.region):
            continue
        if statistic is not None:
            body = statistic.xreplace({random_parts(mean)[0]: world.sample.n * m})
            return None if is_random(body) else world.adding(functions={(name.name, 0): Formula((m,), body)})
        slope = world.derivation.delta.weights([0])[0, 0]
        forms = (there, moment.value, tidy(there, world.sample.region))
        return world.adding(facts={Smooth(name, order, form): (unknown, slope)[order] for order in (0, 1) for form in forms})
    return None


def numbered(reading: Reading, *, supposed: bool) -> World | None:
    """The world in which one side has the number on the other, if nothing has fixed it yet."""
    world, link = reading.world, reading.link
    if reading.left.is_Matrix or reading.right.is_Matrix or sympy.Tuple(reading.left, reading.right).has(Opaque):
        return None
    for quantity, written, node in ((reading.left, reading.right, link.left), (reading.right, reading.left, link.right)):
        value = at_data(world, written) if world.has_numbers else world.settled(written)
        is_head = node is link.head or node is link.right and link.is_alone
        if is_number(value) and (found := _with_number(reading, quantity, value, node, is_head, supposed)):
            return found
    return None


def _with_number(reading: Reading, quantity: Expr, value: Expr, node: Node, is_head: bool, supposed: bool) -> World | None:
    world, setting, sample, link = reading.world, reading.world.setting, reading.world.sample, reading.link
    base, power = quantity.as_base_exp()
    is_named = names.key_of(node.base if isinstance(node, tree.Power) else node) is not None
    is_constant = base == sample.n or base in sample.region.symbols or setting.model is None and str(base).startswith("mu_")
    if is_constant and base.is_Symbol and power.is_Integer and (is_named or setting.model is None and is_head):
        is_moment = isinstance(node, tree.Call) and reading.met & Met.SAMPLING
        is_own = setting.model is None or Met.OPERATOR not in reading.met
        is_open = base not in world.facts and not (setting.data and link.after_equation and base in setting.unknowns)
        if is_own and not is_moment and (is_head or Met.SAMPLING not in reading.met) and (is_open or supposed):
            return _with_constant(world, base, value ** (1 / power))
        return None
    if setting.data is not None:
        return None
    if Met.SPREAD in reading.met:
        return _with_spread(reading, quantity, value, node) if is_head else None
    if Met.OPERATOR in reading.met and not is_random(quantity) and not quantity.has(*setting.without_hats):
        if setting.model is None and is_head and Met.SAMPLING not in reading.met and (left := world.settled(quantity)) != quantity:
            free = list(left.free_symbols)
            roots = roots_of(left - value, free[0]) if len(free) == 1 and free[0] in setting.unknowns else []
            return _with_constant(world, free[0], roots[0]) if roots and isinstance(node, tree.Call) else None
        return None
    return with_statistic(world, quantity, value) if is_head or value != 0 else None


def _with_constant(world: World, symbol: Symbol, value: Expr) -> World | None:
    region = world.sample.region
    whole = value.is_Integer or symbol not in region.integers
    if not whole or not value.is_real or symbol.is_positive and not value > 0:
        return None
    others = {key: each for key, each in world.constants.items() if key != symbol} | {symbol: value}
    if any(relation.xreplace(others) is S.false for relation in region.constraints):
        return None
    return world.adding(facts={symbol: value})


def _with_spread(reading: Reading, quantity: Expr, value: Expr, node: Node) -> World | None:
    """A standard error is an estimate too. It is open while the estimate is known and n is not."""
    world, subject = reading.world, reading.reader.subjects.get(tree.bare(node))
    is_written = any(isinstance(each, tree.Number) and each.places is not None for each in reading.link.right.walk())
    is_open = world.sample.n not in world.facts and (world.has_numbers or reading.tolerance and is_written)
    if subject is None or subject.kind not in ("deviation", "variance") or not is_open or not value.is_positive or quantity.is_number:
        return None
    variance, given = (subject.value**2, value**2) if subject.kind == "deviation" else (subject.value, value)
    variance = tidy(variance, world.sample.region)
    deviation = tidy(sympy.sqrt(variance), world.sample.region)
    known = {("variance", variance): given, ("deviation", deviation): sympy.sqrt(given), (subject.kind, subject.value): value}
    return world.adding(values=known)


def with_statistic(world: World, quantity: Expr, value: Expr, *, anew: bool = False) -> World | None:
    """An estimate or a statistic takes the value. With `anew`, whatever the data say."""
    setting, sample = world.setting, world.sample
    hats = [hat for hat in setting.without_hats if quantity.has(hat)]
    if quantity.has(*setting.unknowns) and world.settled(quantity).has(*setting.unknowns):
        return None
    if len(hats) == 1 and not is_random(quantity) and (anew or not is_number(at_data(world, hats[0]))):
        roots = [root for root in roots_of(world.settled(quantity) - value, hats[0]) if is_number(root)]
        if not roots or not anew and _with_constant(world, setting.without_hats[hats[0]], roots[0]) is None:
            return None
        found = world.adding(facts={hats[0]: roots[0]})
        return found if anew else _with_implied_means(found)
    quantity = as_statistic(world, quantity)
    open_parts = [part for part in random_parts(quantity) if anew or part not in world.facts]
    if not open_parts:
        sizes = roots_of(world.observed(quantity) - value, sample.n) if is_random(quantity) else []
        return _with_constant(world, sample.n, sizes[0]) if sizes and is_number(sizes[0]) else None
    part = max(open_parts, key=sympy.count_ops)
    held = Dummy(real=True)
    rest = quantity.xreplace({part: held})
    rest = world.observed(rest) if anew or len(open_parts) == 1 else world.settled(rest)
    roots = roots_of(rest - value, held)
    if not roots or roots[0].free_symbols - {sample.n}:
        return None
    return world.adding(facts={part: roots[0]})


def _with_implied_means(world: World) -> World:
    """Once every estimate is given, so are the sample means that were matched."""
    setting = world.setting
    if setting.model is None or world.method == "likelihood" or not all(hat in world.facts for hat in setting.without_hats):
        return world
    estimates = {unknown: world.facts[hat] for unknown, hat in setting.hats.items()}
    for moment in world.derivation.moments:
        world = with_statistic(world, world.sample.mean_of(moment.statistic), moment.value.xreplace(estimates)) or world
    return world


def supposing(world: World, condition: Relational) -> World | None:
    """A new condition replaces any about the same symbols that it contradicts. None if it can never hold."""
    for kept in (world.assumptions, tuple(each for each in world.assumptions if each.free_symbols != condition.free_symbols)):
        found = replace(world, assumptions=(*kept, condition))
        if not replace(found, facts={}).region([condition]).is_empty:
            return found
    return None
