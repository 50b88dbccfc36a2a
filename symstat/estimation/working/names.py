"""The letters that a solution uses for moments, chosen so that they never clash with the model's own."""

from functools import cached_property

from sympy import Expr, Symbol, sqrt

from symstat.algebra.rational import size
from symstat.algebra.tidy import tidy
from symstat.document.steps import Chain, Link, Step, chain, step
from symstat.document.symbols import Expect, Hat, SampleMean, Variance
from symstat.estimation.record import Derivation, Estimate, Summary

_LONGEST_INLINE = 14


class Names:
    """Writes expressions in the population's moments or in the sample's, and knows what each name stands for."""

    def __init__(self, derivation: Derivation) -> None:
        self.derivation = derivation
        self.model = derivation.model
        self.x, self.n = self.model.variable, self.model.sample_size
        self._taken = {name.replace("_", "") for name in (*self.model.symbols, self.n.name, self.x.name.upper())}

    def free(self, *names: str) -> Symbol:
        """The first of these letters that the model does not use."""
        spare = (f"{names[0]}_{index}" for index in range(len(self._taken) + 1))
        return Symbol(next(name for name in (*names, *spare) if self._is_free(name)), positive=True)

    def mean(self, statistic: Expr) -> Expr:
        """The name of E[statistic]."""
        base, power = statistic.as_base_exp()
        alone = statistic == self.x and len(self.derivation.moments) == 1 and self._is_free("mu")
        name = "mu" if alone else f"mu_{power}"
        if base == self.x and power.is_Integer and power > 0 and self._is_free(name):
            return Symbol(name, real=True)
        return Expect(statistic, self.x)

    def variance(self, statistic: Expr) -> Expr:
        """The name of Var[statistic]."""
        return self._sigma**2 if statistic == self.x and self._is_free("sigma") else Variance(statistic, self.x)

    def population(self, expression: Expr) -> Expr:
        return expression.xreplace({each.symbol: self._population(each) for each in self.derivation.summaries})

    def sample(self, expression: Expr) -> Expr:
        """With the sample's summaries, and a hat on each unknown."""
        named = expression.xreplace({each.symbol: self._sample(each) for each in self.derivation.summaries})
        spread = [self._sigma] if self._is_free("sigma") else []
        return named.xreplace({symbol: Hat(symbol) for symbol in (*self.model.unknowns, *spread)})

    def standard_error(self, estimate: Estimate) -> Expr:
        """The standard error as a formula in the unknowns, without their hats."""
        return tidy(sqrt(estimate.n_variance / self.n), self.model.region.restricted(*estimate.conditions))

    def chain(
        self, head: Expr, *links: Link | Expr | None, answer: bool = False, where: dict[Expr, Expr] | None = None
    ) -> Chain:
        """A chain that carries the meaning of these names."""
        return chain(head, *links, answer=answer, where=self._meanings | (where or {}))

    def stated(self, head: Expr, *links: Link | Expr | None) -> Step:
        """An equality within the sentence if it is short, else on a line of its own."""
        equality = self.chain(head, *links)
        short = size(head) + sum(size(link.expression) for link in equality.links) <= _LONGEST_INLINE
        return step("estimators.stated", equality=equality, short=short)

    def _is_free(self, name: str) -> bool:
        return name.replace("_", "") not in self._taken

    @cached_property
    def _sigma(self) -> Symbol:
        return Symbol("sigma", positive=True)

    def _population(self, summary: Summary) -> Expr:
        if summary.order > 2:
            return Expect((summary.statistic - self.mean(summary.statistic)) ** summary.order, self.x)
        return (self.mean if summary.order == 1 else self.variance)(summary.statistic)

    def _sample(self, summary: Summary) -> Expr:
        if summary.order == 1:
            return SampleMean(summary.statistic, self.x, self.n)
        if summary.order > 2:
            return Symbol(self.free(f"C_{summary.order}", f"D_{summary.order}").name, real=True)
        plain = summary.statistic == self.x and self._is_free("sigma")
        return (self._sigma if plain else self.free("S", "V", "W")) ** 2

    @cached_property
    def _meanings(self) -> dict[Expr, Expr]:
        """Each name's value when the sample's moments are exactly the model's."""
        derivation = self.derivation
        products = derivation.delta.products.values()
        known = [*(each.moment for each in derivation.passed_over), *derivation.moments, *products]
        meanings = {self.mean(each.statistic): each.value for each in known if each.value is not None}
        meanings |= {SampleMean(each.statistic, self.x, self.n): each.value for each in derivation.moments}
        if self._is_free("sigma"):
            meanings[self._sigma] = meanings[Hat(self._sigma)] = sqrt(Variance(self.x, self.x))
        for summary in derivation.summaries:
            name, power = self._sample(summary).as_base_exp()
            meanings[name] = summary.population ** (1 / power)
        meanings |= {Hat(each.target.shown): each.target.quantity for each in derivation.estimates.values()}
        return {name: value for name, value in meanings.items() if not isinstance(name, Expect)}
