"""Writes further-derive.jsonl: textbook models with expected values from mpmath alone, in the form of derive.jsonl.

The cases are model-written and model-labelled. Run from this folder: python further_derive.py > further-derive.jsonl
"""

import json
import re

import mpmath as mp

mp.mp.dps = 30
FUNCTIONS = {name: getattr(mp, name) for name in ("exp", "log", "sqrt", "sin", "cos", "cosh", "pi", "inf")}
FUNCTIONS |= {"Gamma": mp.gamma, "B": mp.beta, "choose": mp.binomial, "factorial": mp.factorial, "abs": abs}


def value(formula, **at):
    exact = re.sub(r"(?<![\w.])(\d+)(?![\d.])", r"mpf(\1)", formula.replace("^", "**").replace("x!", "factorial(x)"))
    return eval(exact, {**FUNCTIONS, "mpf": mp.mpf}, at)


def integral(function, lower, upper):
    inner = [cut for cut in (-10, -3, -1, 0, 1, 3, 10, 100) if lower < cut < upper]
    return mp.quad(function, [lower, *inner, upper], maxdegree=8)


def total(function, first, last):
    return (
        mp.nsum(function, [first, last], method="r+s")
        if last == mp.inf
        else mp.fsum(map(function, mp.arange(first, last + 1)))
    )


def expecting(kind, pieces):
    """E[statistic] as a function of the parameters, for a density f, masses p, a cdf F or a generating function M."""

    def expect(statistic, at):
        if kind == "M":
            return mp.diff(lambda t: value(pieces[0][0], t=t, **at), 0, round(mp.log(statistic(mp.mpf(2)), 2)))
        result = 0
        for formula, lower, upper in pieces:

            def weight(x, formula=formula):
                if kind == "F":
                    return mp.diff(lambda y: value(formula, x=y, **at), x, h=abs(x) * mp.mpf(10) ** -25 or None).real
                return value(formula, x=x, **at)

            method = total if kind == "p" else integral
            result += method(lambda x: statistic(x) * weight(x), value(lower, **at), value(upper, **at))
        return result

    return expect


def declared(kind, pieces):
    def support(lower, upper):
        if kind == "p":
            return f"x = {lower},{int(lower) + 1},...{'' if upper == 'inf' else ',' + upper}"
        return (
            "x real"
            if (lower, upper) == ("-inf", "inf")
            else f"x > {lower}"
            if upper == "inf"
            else f"{lower} < x < {upper}"
        )

    if kind == "M":
        return f"M(t) = {pieces[0][0]}"
    joint = " for " if len(pieces) > 1 else "; "
    return "; ".join(
        f"p({lower}) = {formula}" if lower == upper else f"{kind}(x) = {formula}{joint}{support(lower, upper)}"
        for formula, lower, upper in pieces
    )


def point(expect, statistics, targets, at, known):
    functions = [lambda x, text=text: value(text, x=x) for text in statistics]
    at, known = ({name: mp.mpf(str(number)) for name, number in each.items()} for each in (at, known))
    assert abs(expect(lambda x: 1, at | known) - 1) < 1e-11

    def slopes(function):
        h = mp.mpf(10) ** -7
        return [(function(at | known | {k: at[k] + h}) - function(at | known | {k: at[k] - h})) / (2 * h) for k in at]

    means = [expect(function, at | known) for function in functions]
    products = [[expect(lambda x, f=f, g=g: f(x) * g(x), at | known) for g in functions] for f in functions]
    spread = mp.matrix(products) - mp.matrix(means) * mp.matrix(means).T
    inverse = mp.matrix([slopes(lambda moved, f=f: expect(f, moved)) for f in functions]) ** -1
    formulas = {name: name for name in at} | targets
    weights = {
        name: mp.matrix(slopes(lambda moved, f=f: value(f, **moved))).T * inverse for name, f in formulas.items()
    }
    return {
        "parameters": {name: float(number) for name, number in at.items()},
        "known": {name: float(number) for name, number in known.items()},
        "expectations": [float(mp.chop(mean, 1e-20)) for mean in means],
        "targets": {name: float(value(formula, **at, **known)) for name, formula in targets.items()},
        "n_variance": {name: float((w * spread * w.T)[0]) for name, w in weights.items()},
    }


def case(name, kind, pieces, ranges, at, match="x", closed=True, targets=None, known=None, text=None, given=False):
    pieces, statistics = [pieces] if isinstance(pieces, tuple) else pieces, match.split(",")
    record = {"id": name, "model": text or "; ".join(filter(None, (declared(kind, pieces), ranges)))}
    record |= ({"moments": statistics} if given else {}) | ({"targets": list(targets)} if targets else {})
    points = [point(expecting(kind, pieces), statistics, targets or {}, at, known or {})]
    statistics = [statistic.replace("^", "**").replace("abs", "Abs") for statistic in statistics]
    print(json.dumps(record | {"expect": {"statistics": statistics, "closed_form": closed, "points": points}}))


# ruff: noqa: E501
TWO, POSITIVE, UNIT, LINE = "x,x^2", ("0", "inf"), ("0", "1"), ("-inf", "inf")

# fmt: off
case("maxwell", "f", ("sqrt(2/pi)*x^2*exp(-x^2/(2*a^2))/a^3", *POSITIVE), "a > 0", {"a": 1.3})
case("nakagami", "f", ("2*k^k*x^(2*k-1)*exp(-k*x^2/w)/(Gamma(k)*w^k)", *POSITIVE), "k > 0; w > 0", {"k": 1.5, "w": 2.2}, "x^2,x^4", given=True)
case("chi", "f", ("x^(k-1)*exp(-x^2/2)/(2^(k/2-1)*Gamma(k/2))", *POSITIVE), "k > 0", {"k": 3.4}, closed=False)
case("semicircle", "f", ("2*sqrt(R^2-x^2)/(pi*R^2)", "-R", "R"), "R > 0", {"R": 0.8}, "x^2")
case("epanechnikov", "f", ("3*(h^2-(x-c)^2)/(4*h^3)", "c-h", "c+h"), "h > 0", {"c": 0.4, "h": 1.7}, TWO)
case("u-quadratic", "f", ("12*(x-(a+b)/2)^2/(b-a)^3", "a", "b"), "a < b", {"a": -0.5, "b": 2.1}, TWO)
case("raised-cosine", "f", ("(1+cos(pi*(x-c)/s))/(2*s)", "c-s", "c+s"), "s > 0", {"c": 1.2, "s": 0.7}, TWO)
case("half-logistic", "f", ("2*exp(-x/s)/(s*(1+exp(-x/s))^2)", *POSITIVE), "s > 0", {"s": 0.9})
case("hyperbolic-secant", "f", ("1/(2*s*cosh(pi*x/(2*s)))", *LINE), "s > 0", {"s": 1.4}, "x^2")
case("akash", "f", ("theta^3*(1+x^2)*exp(-theta*x)/(theta^2+2)", *POSITIVE), "theta > 0", {"theta": 1.6}, closed=False)
case("shanker", "f", ("theta^2*(theta+x)*exp(-theta*x)/(theta^2+1)", *POSITIVE), "theta > 0", {"theta": 0.8}, closed=False)
case("two-stage", "f", ("2*r*(exp(-r*x)-exp(-2*r*x))", *POSITIVE), "r > 0", {"r": 0.6})
case("hypoexponential", "f", ("(exp(-x/b)-exp(-x/a))/(b-a)", *POSITIVE), "0 < a < b", {"a": 0.7, "b": 1.9}, TWO)
case("largest-of-three", "F", ("(1-exp(-r*x))^3", *POSITIVE), "r > 0", {"r": 1.2})
case("exponentiated-exponential", "f", ("a*exp(-x)*(1-exp(-x))^(a-1)", *POSITIVE), "a > 0", {"a": 3}, closed=False)
case("frechet", "f", ("6*s^6*exp(-(s/x)^6)/x^7", *POSITIVE), "s > 0", {"s": 1.5}, targets={"median": "s/log(2)^(1/6)"})
case("burr", "F", ("1-(1+(x/s)^2)^(-3)", *POSITIVE), "s > 0", {"s": 2.5})
case("dagum", "f", ("10*b^5*x^9/(b^5+x^5)^3", *POSITIVE), "b > 0", {"b": 0.9})
case("log-gamma", "f", ("r^2*log(x)/x^(r+1)", "1", "inf"), "r > 2", {"r": 6.5})
case("log-laplace", "f", [("k*x^(k-1)/2", *UNIT), ("k*x^(-k-1)/2", "1", "inf")], "k > 2", {"k": 7})
case("topp-leone", "f", ("2*v*(1-x)*(x*(2-x))^(v-1)", *UNIT), "v > 0", {"v": 3}, closed=False)
case("reciprocal", "f", ("1/(x*log(b))", "1", "b"), "b > 1", {"b": 4.2}, closed=False)
case("trapezium", "f", [("2/(3*a)", "0", "a"), ("2*(2*a-x)/(3*a^2)", "a", "2*a")], "a > 0", {"a": 1.3})
case("two-sided-power", "f", [("k*(2*x)^(k-1)", "0", "1/2"), ("k*(2-2*x)^(k-1)", "1/2", "1")], "k > 0", {"k": 3}, "x^2")
case("decay-angle", "f", ("3*(1+a*x^2)/(2*(3+a))", "-1", "1"), "a > -1", {"a": 0.6}, "x^2")
case("legendre-three", "f", ("(1+a*x+b*(3*x^2-1)+c*(5*x^3-3*x))/2", "-1", "1"), "-1/5 < a < 1/5; -1/5 < b < 1/5; -1/5 < c < 1/5", {"a": 0.1, "b": -0.15, "c": 0.05}, "x,x^2,x^3")
case("shifted-rayleigh", "f", ("2*r*(x-c)*exp(-r*(x-c)^2)", "c", "inf"), "r > 0", {"c": 0.5, "r": 1.7}, TWO)
case("reflected-exponential", "f", ("exp(x-theta)", "-inf", "theta"), "", {"theta": 0.7}, text="f(x) = e^(x - theta); x < theta")
case("two-piece-normal", "f", [("sqrt(2/pi)*exp(-x^2/(2*s^2))/(3*s)", "-inf", "0"), ("sqrt(2/pi)*exp(-x^2/(8*s^2))/(3*s)", *POSITIVE)], "s > 0", {"s": 0.8})
case("quartic-exponential", "f", ("2*exp(-(x/a)^4)/(a*Gamma(1/4))", *LINE), "a > 0", {"a": 1.1}, "x^2")
case("bimodal-normal", "f", ("(x-c)^2*exp(-(x-c)^2/2)/sqrt(2*pi)", *LINE), "", {"c": -0.9})
case("smallest-extreme", "f", ("exp((x-c)/2)*exp(-exp((x-c)/2))/2", "-200", "20"), "", {"c": 1.4}, text="f(x) = exp((x-c)/2)*exp(-exp((x-c)/2))/2; x real")
case("damped-sine", "f", ("r*(1+r^2)*exp(-r*x)*(1-cos(x))", *POSITIVE), "r > 0", {"r": 2.5}, closed=False)
case("levy", "f", ("sqrt(c/(2*pi))*exp(-c/(2*x))/x^(3/2)", *POSITIVE), "c > 0", {"c": 1.8}, "1/x", given=True)
case("beta-by-logs", "f", ("x^(a-1)*(1-x)^(b-1)/B(a,b)", *UNIT), "a > 0; b > 0", {"a": 2.5, "b": 3.5}, "log(x),log(1-x)", closed=False, given=True)
case("lomax-by-log", "f", ("a/(1+x)^(a+1)", *POSITIVE), "a > 0", {"a": 3.2}, "log(1+x)", given=True, targets={"quantile(0.9)": "10^(1/a)-1"})
case("exponential-by-root", "f", ("r*exp(-r*x)", *POSITIVE), "r > 0", {"r": 0.7}, "sqrt(x)", given=True, targets={"P(1 < X < 3)": "exp(-r)-exp(-3*r)", "Var(X)": "1/r^2"})
case("weibull-known-shape", "f", ("k*x^(k-1)*exp(-x^k/b)/b", *POSITIVE), "b > 0; k > 0; known k", {"b": 2.4}, known={"k": 2})
case("unit-lindley", "f", ("theta^2*exp(-theta*x/(1-x))/((1+theta)*(1-x)^3)", *UNIT), "theta > 0", {"theta": 1.5}, "x/(1-x)", given=True)
case("poisson-lindley", "p", ("theta^2*(x+theta+2)/(theta+1)^(x+3)", *POSITIVE), "theta > 0", {"theta": 1.4})
case("yule", "p", ("r*B(x,r+1)", "1", "inf"), "r > 2", {"r": 7})
case("waring", "p", ("B(a+1,x+2)/B(a,2)", *POSITIVE), "a > 2", {"a": 8})
case("shifted-poisson", "p", ("exp(-r)*r^(x-2)/Gamma(x-1)", "2", "inf"), "r > 0", {"r": 2.6}, targets={"P(X <= 3)": "exp(-r)*(1+r)"})
case("third-success", "p", ("choose(x-1,2)*p^3*(1-p)^(x-3)", "3", "inf"), "0 < p < 1", {"p": 0.45})
case("generalised-poisson", "p", ("a*(a+b*x)^(x-1)*exp(-a-b*x)/x!", "0", "400"), "", {"a": 1.5, "b": 0.2}, TWO, text="p(x) = a*(a+b*x)^(x-1)*exp(-a-b*x)/x!; x = 0,1,...; a > 0; 0 < b < 1")
case("discrete-laplace", "p", ("(1-q)*q^abs(x)/(1+q)", "-300", "300"), "", {"q": 0.4}, "x^2", text="p(x) = (1-q)*q^abs(x)/(1+q); x = ...,-1,0,1,...; 0 < q < 1")
case("censored-geometric", "p", [("p*(1-p)^(x-1)", "1", "2"), ("(1-p)^2", "3", "3")], "", {"p": 0.35}, text="p(1) = p; p(2) = p*(1-p); p(3) = (1-p)^2; 0 < p < 1")
case("linkage", "p", [("(2+theta)/4", "1", "1"), ("(1-theta)/4", "2", "2"), ("(1-theta)/4", "3", "3"), ("theta/4", "4", "4")], "0 < theta < 1", {"theta": 0.6}, "x^2")
case("five-cells", "p", [("a", "0", "0"), ("b", "1", "1"), ("c", "2", "2"), ("d", "3", "3"), ("1-a-b-c-d", "4", "4")], "a > 0; b > 0; c > 0; d > 0; a + b + c + d < 1", {"a": 0.1, "b": 0.2, "c": 0.3, "d": 0.15}, "x,x^2,x^3,x^4")
case("inflated-binomial", "p", [("w+(1-w)*(1-p)^6", "0", "0"), ("(1-w)*choose(6,x)*p^x*(1-p)^(6-x)", "1", "6")], "0 < w < 1; 0 < p < 1", {"w": 0.3, "p": 0.55}, TWO)
case("hurdle-poisson", "p", [("1-w", "0", "0"), ("w*r^x/(x!*(exp(r)-1))", "1", "inf")], "0 < w < 1; r > 0", {"w": 0.6, "r": 1.8}, TWO)
case("two-poissons", "p", ("w*exp(-a)*a^x/x!+(1-w)*exp(-b)*b^x/x!", *POSITIVE), "", {"w": 0.35, "a": 1.1, "b": 4.3}, "x,x^2,x^3", text="w*Poisson(a) + (1-w)*Poisson(b); 0 < w < 1; 0 < a < b")
case("contaminated-normal", "f", ("((1-w)*exp(-x^2/(2*v))+w*exp(-x^2/(18*v))/3)/sqrt(2*pi*v)", *LINE), "", {"v": 1.2}, "x^2", known={"w": 0.1}, text="(1-w)*Normal(mean=0, var=v) + w*Normal(mean=0, var=9*v); 0 < w < 1; v > 0; known w")
case("two-uniforms", "f", [("w+(1-w)/3", *UNIT), ("(1-w)/3", "1", "3")], "", {"w": 0.4}, text="w*Uniform(0, 1) + (1-w)*Uniform(0, 3); 0 < w < 1")
case("polya-aeppli", "M", ("exp(r*(exp(t)-1)/(1-p*exp(t)))", "", ""), "r > 0; 0 < p < 1", {"r": 1.4, "p": 0.3}, TWO)
case("ex-gaussian", "M", ("exp(c*t+s^2*t^2/2)/(1-b*t)", "", ""), "s > 0; b > 0", {"c": 0.4, "s": 1.1, "b": 0.8}, "x,x^2,x^3")
case("noncentral-chi-squared", "M", ("exp(d*t/(1-2*t))/(1-2*t)^(k/2)", "", ""), "d > 0; k > 0", {"d": 2.2, "k": 3.1}, TWO)
case("variance-gamma", "M", ("(1-b^2*t^2)^(-k)", "", ""), "b > 0; k > 0", {"b": 0.7, "k": 1.9}, "x^2,x^4")
case("power-cdf", "F", ("((x-1)/3)^a", "1", "4"), "a > 0", {"a": 3}, targets={"median": "1+3/2^(1/a)", "P(X > 2)": "1-3^(-a)"})
case("generalised-pareto", "f", ("(1+k*x/s)^(-1/k-1)/s", *POSITIVE), "s > 0; 0 < k < 1/4", {"k": 0.1, "s": 1.3}, TWO)
case("gompertz-known-shape", "f", ("b*exp(x)*exp(-b*(exp(x)-1))", "0", "8"), "", {"b": 0.8}, "exp(x)", given=True, text="f(x) = b*exp(x)*exp(-b*(exp(x)-1)); x > 0; b > 0")
case("muth-like", "F", ("1-(1+r*x+(r*x)^2/2)*exp(-r*x)", *POSITIVE), "r > 0", {"r": 1.7})
case("xgamma", "f", ("theta^2*(1+theta*x^2/2)*exp(-theta*x)/(1+theta)", *POSITIVE), "theta > 0", {"theta": 1.2})
case("quasi-lindley", "f", ("r*(a+r*x)*exp(-r*x)/(a+1)", *POSITIVE), "r > 0; a > 0", {"r": 0.9, "a": 1.4}, TWO)
case("weighted-exponential", "f", ("(a+1)*exp(-x)*(1-exp(-a*x))/a", *POSITIVE), "a > 0", {"a": 1.3})
case("transmuted-exponential", "F", ("(1-exp(-x))*(1+c*exp(-x))", *POSITIVE), "-1 < c < 1", {"c": -0.4})
case("inverse-rayleigh", "f", ("2*b*exp(-b/x^2)/x^3", *POSITIVE), "b > 0", {"b": 1.1}, "1/x^2", given=True)
case("scaled-inverse-chi", "f", ("b^a*x^(-a-1)*exp(-b/x)/Gamma(a)", *POSITIVE), "a > 0; b > 0", {"a": 7.5, "b": 3}, TWO, targets={"b/(a+1)": "b/(a+1)"})
case("generalised-gamma", "f", ("3*x^5*exp(-(x/s)^3)/s^6", *POSITIVE), "s > 0", {"s": 1.2})
case("wien", "f", ("15*x^3/(pi^4*T^4*(exp(x/T)-1))", *POSITIVE), "T > 0", {"T": 0.9})
case("fermi", "f", ("1/(s*log(2)*(exp(x/s)+1))", *POSITIVE), "s > 0", {"s": 1.5})
case("half-t", "f", ("16*s^5/(3*pi*(s^2+x^2)^3)", *POSITIVE), "s > 0", {"s": 1.3})
case("laha", "f", ("4*sqrt(2)*s^7/(3*pi*(s^4+x^4)^2)", *LINE), "s > 0", {"s": 0.8}, "x^2")
case("biweight", "f", ("15*(1-(x/h)^2)^2/(16*h)", "-h", "h"), "h > 0", {"h": 2.2}, "x^2")
case("symmetric-beta", "f", ("(1-x^2)^a/B(1/2,a+1)", "-1", "1"), "a > -1", {"a": 2}, "x^2")
case("marchenko-pastur", "f", ("2*sqrt((b-x)/x)/(pi*b)", "0", "b"), "b > 0", {"b": 0.9})
case("parabolic", "f", ("6*(x-a)*(b-x)/(b-a)^3", "a", "b"), "a < b", {"a": 0.3, "b": 2.6}, TWO)
case("shifted-power", "f", ("3*(x-c)^2/s^3", "c", "c+s"), "s > 0", {"c": -0.4, "s": 1.9}, TWO)
case("left-triangle", "f", ("2*(b-x)/(b-1)^2", "1", "b"), "b > 1", {"b": 3.5})
case("uniform-square", "f", ("1/(theta^2-theta)", "theta", "theta^2"), "theta > 1", {"theta": 2.3})
case("uniform-reciprocal", "f", ("theta", "0", "1/theta"), "theta > 0", {"theta": 0.6})
case("three-steps", "f", [("a", "0", "1"), ("b", "1", "2"), ("(1-a-b)/2", "2", "4")], "a > 0; b > 0; a + b < 1", {"a": 0.25, "b": 0.4}, TWO)
case("flat-then-exponential", "f", [("1/(2*s)", "0", "s"), ("exp(1-x/s)/(2*s)", "s", "inf")], "s > 0", {"s": 1.6})
case("flat-then-power", "f", [("a/(a+1)", "0", "1"), ("a*x^(-a-1)/(a+1)", "1", "inf")], "a > 2", {"a": 6})
case("v-shape", "f", ("abs(x-c)", "c-1", "c+1"), "", {"c": 1})
case("sine-squared", "f", ("2*sin(pi*x/L)^2/L", "0", "L"), "L > 0", {"L": 2.4})
case("cosine-bump", "f", ("k*cos(k*x)", "0", "pi/(2*k)"), "k > 0", {"k": 0.7})
case("second-harmonic", "f", ("(1+a*sin(2*x))/pi", "0", "pi"), "-1 < a < 1", {"a": 0.5})
case("cardioid-by-cosine", "f", ("(1+2*r*cos(x))/(2*pi)", "-pi", "pi"), "-1/2 < r < 1/2", {"r": 0.2}, "cos(x)", given=True)
case("log-squared", "f", ("a^3*x^(a-1)*log(x)^2/2", *UNIT), "a > 0", {"a": 2.6})
case("unit-gamma", "f", ("2^k*x*(-log(x))^(k-1)/Gamma(k)", *UNIT), "k > 0", {"k": 3})
case("gaussian-precision", "f", ("sqrt(tau/(2*pi))*exp(-tau*(x-c)^2/2)", *LINE), "tau > 0", {"c": 0.6, "tau": 1.8}, TWO, targets={"quantile(0.5)": "c"})
case("normal-tied", "f", ("exp(-(x-theta)^2/(2*theta^2))/(theta*sqrt(2*pi))", *LINE), "theta > 0", {"theta": 1.2})
case("natural-gaussian", "f", ("exp(a*x-x^2-a^2/4)/sqrt(pi)", *LINE), "", {"a": -0.8})
case("log-of-gamma", "f", ("exp(k*x-exp(x))/Gamma(k)", "-90", "7"), "", {"k": 2.2}, closed=False, text="f(x) = exp(k*x-exp(x))/Gamma(k); x real; k > 0")
case("skew-logistic", "F", ("(1+exp(c-x))^(-2)", "-70", "90"), "", {"c": 0.5}, text="F(x) = (1+exp(c-x))^(-2); x real")
case("kumaraswamy-scale", "F", ("1-(1-(x/b)^2)^3", "0", "b"), "b > 0", {"b": 1.4}, targets={"median": "b*sqrt(1-2^(-1/3))"})
case("pareto-by-logs", "f", ("a*k^a/x^(a+1)", "k", "inf"), "a > 0; k > 0", {"a": 3.5, "k": 1.2}, "log(x),log(x)^2", given=True)
case("gamma-by-reciprocal", "f", ("b^a*x^(a-1)*exp(-b*x)/Gamma(a)", *POSITIVE), "a > 0; b > 0", {"a": 5, "b": 1.5}, "x,1/x", given=True)
case("exponential-by-laplace", "f", ("exp(-x/s)/s", *POSITIVE), "s > 0", {"s": 2.1}, "exp(-x)", given=True, targets={"P(X > 3 | X > 1)": "exp(-2/s)", "E[X^2]": "2*s^2"})
case("tilted-digits", "p", ("(1+a*(x-3))/5", "1", "5"), "-1/2 < a < 1/2", {"a": 0.2})
case("size-biased-poisson", "p", ("x*exp(-r)*r^(x-1)/x!", *POSITIVE), "r > 0", {"r": 1.9})
case("even-poisson", "p", ("r^(2*x)/(factorial(2*x)*cosh(r))", *POSITIVE), "r > 0", {"r": 1.7}, closed=False)
case("truncated-geometric", "p", ("(1-q)*q^x/(1-q^3)", "0", "2"), "0 < q < 1", {"q": 0.6})
case("boltzmann", "p", ("(1-exp(-b))*exp(-b*x)", *POSITIVE), "b > 0", {"b": 0.8})
case("planck-weighted", "p", ("x^2*q^(x-1)*(1-q)^3/(1+q)", "1", "inf"), "0 < q < 1", {"q": 0.3})
case("pascal-mean", "p", ("Gamma(x+k)*(u/(u+k))^x*(k/(u+k))^k/(Gamma(k)*x!)", *POSITIVE), "u > 0; k > 0", {"u": 1.8, "k": 2.5}, TWO)
case("truncated-binomial", "p", ("choose(3,x)*p^x*(1-p)^(3-x)/(1-(1-p)^3)", "1", "3"), "0 < p < 1", {"p": 0.4})
case("inflated-geometric", "p", [("w+(1-w)*p", "0", "0"), ("(1-w)*p*(1-p)^x", "1", "inf")], "0 < w < 1; 0 < p < 1", {"w": 0.2, "p": 0.45}, TWO)
case("one-inflated", "p", [("(1-w)*exp(-2)", "0", "0"), ("w+2*(1-w)*exp(-2)", "1", "1"), ("(1-w)*exp(-2)*2^x/x!", "2", "inf")], "0 < w < 1", {"w": 0.3})
case("inbreeding", "p", [("(1-p)^2+F*p*(1-p)", "0", "0"), ("2*p*(1-p)*(1-F)", "1", "1"), ("p^2+F*p*(1-p)", "2", "2")], "0 < p < 1; 0 < F < 1", {"p": 0.3, "F": 0.2}, TWO)
case("catalan", "p", ("choose(2*x,x)*p^(x+1)*(1-p)^x/(x+1)", "0", "400"), "", {"p": 0.8}, text="p(x) = choose(2*x,x)*p^(x+1)*(1-p)^x/(x+1); x = 0,1,...; 1/2 < p < 1")
case("two-binomials", "p", ("choose(4,x)*(w*p^x*(1-p)^(4-x)+(1-w)/16)", "0", "4"), "", {"w": 0.6, "p": 0.8}, TWO, text="w*Binomial(4, p) + (1-w)*Binomial(4, 1/2); 0 < w < 1; 1/2 < p < 1")
case("two-exponentials", "f", ("exp(-x/a)/(2*a)+exp(-x/b)/(2*b)", *POSITIVE), "", {"a": 0.6, "b": 2.5}, TWO, text="0.5*Exponential(mean=a) + 0.5*Exponential(mean=b); 0 < a < b")
case("twin-normals", "f", ("(exp(-(x-d)^2/(2*v))+exp(-(x+d)^2/(2*v)))/(2*sqrt(2*pi*v))", *LINE), "", {"d": 1.3, "v": 0.7}, "x^2,x^4", text="0.5*Normal(mean=d, var=v) + 0.5*Normal(mean=-d, var=v); d > 0; v > 0")
case("compound-gamma", "M", ("exp(r*((1-s*t)^(-2)-1))", "", ""), "r > 0; s > 0", {"r": 1.5, "s": 0.4}, TWO)
case("wald-generating", "M", ("exp(k*(1-sqrt(1-2*u^2*t/k))/u)", "", ""), "u > 0; k > 0", {"u": 1.2, "k": 2.8}, TWO)
case("random-walk", "M", ("(p*exp(t)+(1-p)*exp(-t))^7", "", ""), "0 < p < 1", {"p": 0.65})
case("dead-time", "M", ("exp(d*t)*(r/(r-t))^2", "", ""), "r > 0", {"d": 0.3, "r": 1.6}, TWO)
case("stuttering-four", "M", ("exp(a*(exp(t)-1)+b*(exp(2*t)-1)+c*(exp(-t)-1)+d*(exp(-2*t)-1))", "", ""), "a > 0; b > 0; c > 0; d > 0", {"a": 0.5, "b": 0.8, "c": 0.3, "d": 1.1}, "x,x^2,x^3,x^4")
