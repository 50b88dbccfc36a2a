"""The letters that a solution uses for moments, in the population and in the sample."""

from sympy import Expr, Symbol, sqrt

from symstat.algebra.tidy import replaced, tidy
from symstat.document.symbols import Expect, Hat, SampleMean, Variance
from symstat.estimation.record import Derivation, Estimate, Summary
from symstat.estimation.working.letters import Letters


class Names(Letters):
    """Writes expressions in the population's moments or in the sample's, and knows what each name stands for."""

    def __init__(self, derivation: Derivation) -> None:
        super().__init__(derivation.model, derivation.region)
        self.derivation = derivation
        self._sigma = Symbol("sigma", positive=True)
        self.meanings = self._meanings()

    def mean(self, statistic: Expr) -> Expr:
        """The name of E[statistic]."""
        base, power = statistic.as_base_exp()
        alone = statistic == self.x and len(self.derivation.moments) == 1 and self.is_free("mu")
        name = "mu" if alone else f"mu_{power}"
        if base == self.x and power.is_Integer and power > 0 and self.is_free(name):
            return Symbol(name, real=True)
        return Expect(statistic, self.x)

    def variance(self, statistic: Expr) -> Expr:
        """The name of Var[statistic]."""
        return self._sigma**2 if statistic == self.x and self.is_free("sigma") else Variance(statistic, self.x)

    def population(self, expression: Expr) -> Expr:
        return replaced(expression, {each.symbol: self._population(each) for each in self.derivation.summaries})

    def sample(self, expression: Expr) -> Expr:
        """With the sample's summaries, and a hat on each unknown."""
        named = replaced(expression, {each.symbol: self._sample(each) for each in self.derivation.summaries})
        spread = [self._sigma] if self.is_free("sigma") else []
        return replaced(named, {symbol: Hat(symbol) for symbol in (*self.model.unknowns, *spread)})

    def standard_error(self, estimate: Estimate) -> Expr:
        """The standard error as a formula in the unknowns, without their hats."""
        return tidy(sqrt(estimate.n_variance / self.n), self.model.region.restricted(*estimate.conditions))

    def _population(self, summary: Summary) -> Expr:
        if summary.order > 2:
            return Expect((summary.statistic - self.mean(summary.statistic)) ** summary.order, self.x)
        return (self.mean if summary.order == 1 else self.variance)(summary.statistic)

    def _sample(self, summary: Summary) -> Expr:
        if summary.order == 1:
            return SampleMean(summary.statistic, self.x, self.n)
        if summary.order > 2:
            return Symbol(self.free(f"C_{summary.order}", f"D_{summary.order}").name, real=True)
        plain = summary.statistic == self.x and self.is_free("sigma")
        return (self._sigma if plain else self.free("S", "V", "W")) ** 2

    def _meanings(self) -> dict[Expr, Expr]:
        """Each name's value when the sample's moments are exactly the model's."""
        derivation = self.derivation
        products = derivation.delta.products.values()
        known = [*(each.moment for each in derivation.passed_over), *derivation.moments, *products]
        meanings = {self.mean(each.statistic): each.value for each in known if each.value is not None}
        meanings |= {SampleMean(each.statistic, self.x, self.n): each.value for each in derivation.moments}
        if self.is_free("sigma"):
            meanings[self._sigma] = meanings[Hat(self._sigma)] = sqrt(Variance(self.x, self.x))
        for summary in derivation.summaries:
            name, power = self._sample(summary).as_base_exp()
            meanings[name] = summary.population ** (1 / power)
        meanings |= {Hat(each.target.shown): each.target.quantity for each in derivation.estimates.values()}
        return {name: value for name, value in meanings.items() if not isinstance(name, Expect)}
