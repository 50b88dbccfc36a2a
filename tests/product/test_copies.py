"""Results cross between processes, as multiprocessing and joblib need."""

import copy
import pickle

import pytest
import sympy

import symstat

N, x = sympy.Symbol("N", positive=True, integer=True), sympy.Symbol("x")
RESULTS = {
    "model": lambda: symstat.Model("Gamma(shape=a, rate=b)"),
    "model with a range that was found": lambda: symstat.Model("f(x) = theta*exp(-theta*x); x > 0"),
    "mixture": lambda: symstat.derive("w*Poisson(1) + (1-w)*Poisson(m); 0 < w < 1; known m").model,
    "model from sympy": lambda: symstat.Model(mass=1 / N, variable=x, support=(1, N)),
    "derivation": lambda: symstat.derive(symstat.Model("Pareto(shape=a, scale=1)"), targets=iter(["1/a"])),
    "likelihood": lambda: symstat.derive("Uniform(0, b)", method="likelihood"),
    "properties": lambda: symstat.properties("Exponential(theta)", "1/Xbar", target="theta"),
}


def seen(result):
    if hasattr(result, "pieces"):
        return result.region.constraints, result.assumed, result.integers, symstat.derive(result).render()
    return result.to_dict(), result.render()


@pytest.mark.parametrize("copied", [lambda result: pickle.loads(pickle.dumps(result)), copy.deepcopy, copy.copy])
@pytest.mark.parametrize("kind", RESULTS)
def test_a_copy_says_the_same(kind, copied):
    result = RESULTS[kind]()
    assert seen(copied(result)) == seen(result)
