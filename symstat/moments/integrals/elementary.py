"""Integrals with an elementary antiderivative: term by term, by partial fractions and by parts."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import sympy
from sympy import Add, Expr, Mul, S, oo
from sympy.simplify.fu import TR8

from symstat.algebra.rational import size
from symstat.algebra.slopes import slope
from symstat.algebra.tidy import tidy
from symstat.document.steps import Link
from symstat.document.symbols import Between
from symstat.moments.display import minus, plus, times
from symstat.moments.existence import convergence, limit_at_end
from symstat.moments.form import Form, coefficients, form_of, is_whole, joined, line, neat, raised, sign_on, terms_of
from symstat.moments.fractions import simple_fractions
from symstat.moments.reductions import in_order
from symstat.moments.task import Move, Span, Task, Telling, because, over, plain_move, told

_WAVES = (sympy.sin, sympy.cos)
_SIMPLER_DERIVATIVE = (sympy.log, sympy.erf, sympy.erfc, sympy.atan, sympy.asin, sympy.lowergamma, sympy.uppergamma)


@dataclass(frozen=True)
class _Primitive:
    """An antiderivative, with the ends at which it tends to zero provided that something is positive."""

    formula: Expr
    vanishing: dict[Expr, Expr]
    base: Expr | None = None
    by_parts: bool = False

    def at(self, end: Expr, span: Span) -> Expr:
        return S.Zero if end in self.vanishing else self.formula.xreplace({span.variable: end})


def term_by_term(task: Task) -> Iterator[Move]:
    span, form = task.span, form_of(task.body, task.span)
    if not set(form.exponent) <= {span.variable}:
        return
    whole = _primitive(form, span) if not task.body.is_Add else None
    terms = [(task.body, S.One)] if whole else in_order(terms_of(task.body, span), span.variable)
    found = []
    for part, multiple in terms:
        primitive = whole or _primitive(form_of(part, span), span)
        if primitive is None:
            return
        found.append((multiple, primitive))
    if len({each.base for _, each in found if each.vanishing} - {None}) > 1:
        return  # powers of different bases may cancel at infinity
    upper, lower = (Add(*(c * each.at(end, span) for c, each in found)) for end in (span.upper, span.lower))

    def tell() -> Telling:
        region, x = span.region, span.variable
        expanded = plus(*(times(tidy(multiple, region), part) for part, multiple in terms))
        formula = plus(*(_term(tidy(multiple, region) * each.formula, span) for multiple, each in found))
        how = "by_parts_repeatedly" if any(each.by_parts for _, each in found) else "antiderivative"
        lines = [Link(Between(formula, x, *span.ends), because(how, several=len(terms) > 1))]
        if len(terms) > 1 and not task.body.is_Add:
            lines.insert(0, Link(over(expanded, span), because("multiply_out")))
        ends = [plus(*(tidy(c * each.at(end, span), region) for c, each in found)) for end in (span.upper, span.lower)]
        result = ends[0] if ends[1] is S.Zero else minus(*ends)
        return Telling(because("limits"), tuple(lines), result=result)

    needs = tuple(need for _, each in found for need in each.vanishing.values())
    yield Move("antiderivative", tell, upper - lower, needs=needs)


def _term(expression: Expr, span: Span) -> Expr:
    constant, varying = expression.as_independent(span.variable, as_Add=False)
    return Mul(tidy(constant, span.region), varying) if not varying.is_Add else expression


def _primitive(form: Form, span: Span) -> _Primitive | None:
    x = span.variable
    if not set(form.exponent) <= {x}:
        return None
    waves = [base for base in form.powers if isinstance(base, _WAVES)]
    if not waves and not form.exponent:
        return _of_power(form, span)
    if len(waves) > 1 or form.besides(x, *waves) or not is_whole(form.power(x)):
        return None
    rate, degree = form.exponent.get(x, S.Zero), int(form.power(x))
    vanishing = {end: -sympy.sign(end) * rate for end in span.ends if end.is_infinite}
    if not waves:
        if degree and vanishing:
            return None  # the gamma integral is shorter
        terms = ((-1) ** j * sympy.ff(degree, j) * x ** (degree - j) / rate ** (j + 1) for j in range(degree + 1))
        return _Primitive(form.constant * Add(*terms) * sympy.exp(rate * x), vanishing, by_parts=degree > 0)
    angle = line(waves[0].args[0], span)
    if angle is None or form.power(waves[0]) != 1:
        return None
    formula = form.constant * _of_wave(degree, rate, waves[0], angle[0], span)
    return _Primitive(formula, vanishing, by_parts=bool(degree or rate))


def _of_wave(degree: int, rate: Expr, wave: Expr, frequency: Expr, span: Span) -> Expr:
    """By parts, `degree` times, for `x^degree exp(rate x) wave`."""
    x, angle, size = span.variable, wave.args[0], rate**2 + frequency**2
    sine, cosine = (S.One, S.Zero) if isinstance(wave, sympy.sin) else (S.Zero, S.One)
    terms = []
    for j in range(degree + 1):
        sine, cosine = (rate * sine + frequency * cosine) / size, (rate * cosine - frequency * sine) / size
        factor = (-1) ** j * sympy.ff(degree, j) * x ** (degree - j)
        terms += [factor * sine * sympy.sin(angle), factor * cosine * sympy.cos(angle)]
    return Add(*terms) * sympy.exp(rate * x)


def _of_power(form: Form, span: Span) -> _Primitive | None:
    if len(form.powers) > 1:
        return None
    base, power = next(iter(form.powers.items()), (span.variable, S.Zero))
    linear = line(base, span)
    if linear is None or (power == 1 and base.is_Add):
        return None
    (gradient, root), higher = linear, neat(power + 1, span.region)
    vanishing = {end: -higher for end in span.ends if end.is_infinite}
    if not is_whole(power):
        if span.side(root) is None:
            return None
        vanishing |= {end: higher for end in span.ends if span.order(end, root) == 0}
    if higher is S.Zero:
        side = sign_on(base, span)
        formula = sympy.log(side * base) if side else None
    else:
        formula = base**higher / higher
    return None if formula is None else _Primitive(form.constant * formula / gradient, vanishing, base)


def trigonometric_products(task: Task) -> Iterator[Move]:
    span = task.span
    powers = form_of(task.body, span).powers
    waves = {base: power for base, power in powers.items() if isinstance(base, _WAVES) and is_whole(power)}
    if 1 < sum(waves.values()) <= 12:
        product = Mul(*(base**power for base, power in waves.items()))
        rewritten = product
        while (further := sympy.expand_mul(TR8(rewritten))) != rewritten:
            rewritten = further
        if rewritten != product and not (rest := task.body / product).has(*waves):
            yield plain_move("product_to_sum", [(S.One, task.of(rest * rewritten))], product=product, sum=rewritten)


def arctangents(task: Task) -> Iterator[Move]:
    """On part of the line, a quadratic denominator gives an arctangent rather than an incomplete beta function."""
    span = task.span
    quadratics = [base for base in form_of(task.body, span).powers if len(coefficients(base, span) or ()) == 3]
    if quadratics and not all(end.is_infinite or end is S.Zero for end in span.ends):
        yield from partial_fractions(task)


def partial_fractions(task: Task) -> Iterator[Move]:
    span = task.span
    fractions = simple_fractions(task.body, span)
    needs = None if fractions is None else convergence(task)
    if fractions is None or needs is None:
        return
    primitives = [_of_fraction(fraction, span) for fraction in fractions]
    if None in primitives:
        return
    formula = Add(*primitives)
    upper, lower = (_rational_limit(formula, end, span) for end in (span.upper, span.lower))

    def tell() -> Telling:
        lines = [Link(Between(formula, span.variable, *span.ends), because("antiderivative", several=True))]
        if len(fractions) > 1:
            lines.insert(0, Link(over(plus(*fractions), span), because("partial_fractions")))
        return Telling(because("limits"), tuple(lines))

    yield Move("partial_fractions", tell, upper - lower, needs=needs)


def _rational_limit(formula: Expr, end: Expr, span: Span) -> Expr:
    """Where the integral converges, the logarithms of monic polynomials cancel at infinity and the fractions vanish."""
    x = span.variable
    if not end.is_infinite:
        return formula.xreplace({x: end})
    limits = (
        term.xreplace({angle: sympy.sign(end) * sympy.pi / 2 for angle in term.atoms(sympy.atan) if angle.has(x)})
        for term in Add.make_args(sympy.expand_mul(formula, deep=False))
    )
    return Add(*(term for term in limits if not term.has(x)))


def _of_fraction(fraction: Expr, span: Span) -> Expr | None:
    x, region = span.variable, span.region
    top, bottom = fraction.as_numer_denom()
    scale, bottom = bottom.as_independent(x, as_Add=False)
    base, power = bottom.as_base_exp()
    above, below = coefficients(top / scale, span), coefficients(base, span)
    if above is None or below is None or len(below) > 3:
        return None
    above = [each / below[-1] ** power for each in above]
    if len(below) == 1:
        return Add(*(each * x ** (degree + 1) / (degree + 1) for degree, each in enumerate(above)))
    shifted = x + below[-2] / below[-1] / (len(below) - 1)
    if len(below) == 2:
        side = sign_on(shifted, span)
        return side and above[0] * (sympy.log(side * shifted) if power == 1 else shifted ** (1 - power) / (1 - power))
    room = tidy(below[0] / below[2] - (shifted - x) ** 2, region)
    if region.sign(room) != 1:
        return None
    square, width = shifted**2 + room, raised(room, S.Half, region)
    odd = above[1] if len(above) > 1 else S.Zero
    even = sympy.atan(shifted / width, evaluate=False) / width
    for j in range(1, power):
        even = (shifted / square**j + (2 * j - 1) * even) / (2 * j * room)
    logarithm = sympy.log(square) if power == 1 else square ** (1 - power) / (1 - power)
    terms = (odd * logarithm / 2, *((above[0] - odd * (shifted - x)) * each for each in _spread(even)))
    return Add(*(_term(term, span) for term in terms))


def _spread(expression: Expr) -> list[Expr]:
    """The terms of nested sums that hold an arctangent."""
    for factor in Mul.make_args(expression):
        if factor.is_Add and factor.has(sympy.atan):
            return [each for term in factor.args for each in _spread(expression / factor * term)]
    return [expression]


def by_parts(task: Task) -> Iterator[Move]:
    return _by_parts(task, _choices_of_parts(task))


def _by_parts(task: Task, choices: Iterable[tuple[Expr, Expr]]) -> Iterator[Move]:
    span, x = task.span, task.span.variable
    for factor, primitive in choices:
        product = factor * primitive
        upper, lower = limit_at_end(product, span, 1), limit_at_end(product, span, -1)
        if upper is None or lower is None:
            continue
        remaining = form_of(primitive * slope(factor, x), span)

        def tell(product: Expr = product, factor: Expr = factor) -> Telling:
            how = because("chain_rule") if factor is S.One else because("by_parts", factor=factor)
            return Telling(how, result=Between(product, x, *span.ends))

        yield Move("by_parts", tell, upper - lower, ((S.One, task.of(-remaining.constant * remaining.varying)),))


def _choices_of_parts(task: Task) -> Iterator[tuple[Expr, Expr]]:
    """A factor to differentiate, with an antiderivative of the rest."""
    span, x = task.span, task.span.variable
    form = form_of(task.body, span)
    special = [b**p for b, p in form.powers.items() if isinstance(b, _SIMPLER_DERIVATIVE) and is_whole(p)]
    if special and (bell := _bell(form, span)) is not None and len(form.besides(x)) == len(special):
        yield Mul(x ** (form.power(x) - 1), *special), bell
    for factor in special:
        rest = form_of(form.constant * form.varying / factor, span)
        if primitive := _primitive(rest, span.between(S.One, S(2)) if rest.exponent else span):
            yield factor, primitive.formula
            for end in span.ends:
                if not end.is_infinite and (start := primitive.at(end, span)).is_finite and start:
                    yield factor, primitive.formula - start


def _bell(form: Form, span: Span) -> Expr | None:
    """The antiderivative of `x exp(-c x^2)`, where the form holds that as a factor."""
    x = span.variable
    if list(form.exponent) != [x**2] or not is_whole(form.power(x) - 1):
        return None
    return form.constant * sympy.exp(form.exponent[x**2] * x**2) / (2 * form.exponent[x**2])


def partial_gaussian(task: Task) -> Iterator[Move]:
    """Lower the power of `z` by two at a time, where the range is not one for the gamma integral."""
    span, form = task.span, form_of(task.body, task.span)
    if span.ends != (0, oo) and not form.besides(span.variable) and (bell := _bell(form, span)) is not None:
        yield from _by_parts(task, [(span.variable ** (form.power(span.variable) - 1), bell)])


def chain_rule(task: Task) -> Iterator[Move]:
    """A power or exponential of some function, times that function's derivative."""
    span, x = task.span, task.span.variable
    form = form_of(task.body, span)
    outers = [sympy.exp(joined(form.exponent))] if form.exponent else []
    outers += [sympy.log(base) if power == -1 else base ** (power + 1) for base, power in form.powers.items()]
    for outer in outers:
        if outer.is_Symbol or (isinstance(outer, sympy.log) and span.sign(outer.args[0]) != 1):
            continue
        quotient = form_of(task.body / slope(outer, x), span)
        if quotient.powers or quotient.exponent or (needs := convergence(task)) is None:
            continue
        multiple = quotient.constant
        upper, lower = limit_at_end(outer, span, 1), limit_at_end(outer, span, -1)
        if upper is not None and lower is not None:
            line = Link(Between(multiple * outer, x, *span.ends), because("chain_rule"))
            telling = Telling(because("limits"), (line,))
            yield Move("antiderivative", told(telling), multiple * (upper - lower), needs=needs)


def factorising(task: Task) -> Iterator[Move]:
    span = task.span
    sums = {base for base, power in form_of(task.body, span).powers.items() if base.is_Add}
    if sums and (factored := tidy(task.body, span.interior)) != task.body and size(factored) < 2 * size(task.body):
        yield plain_move("factorise", [(S.One, Task(factored, span))])


def split_at_zero(task: Task) -> Iterator[Move]:
    span = task.span
    if span.order(span.lower, S.Zero) == -1 and span.order(span.upper, S.Zero) == 1 and not task.body.has(oo):
        halves = (task.between(span.lower, S.Zero), task.between(S.Zero, span.upper))
        yield plain_move("split", ((S.One, half) for half in halves), places=(S.Zero,), x=span.variable)
