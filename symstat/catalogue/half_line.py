"""Families on a half-line: lifetimes, sizes and heavy tails."""

from symstat.catalogue.family import Convention, Family
from symstat.catalogue.real_line import SPREAD_LETTERS

_SHAPE_AND_SCALE = (Convention("shape=a, scale=s", "a > 0; s > 0"), Convention("shape=a", "a > 0; s = 1"))
_SCALE = (Convention("scale=sigma", "sigma > 0", positional=True),)
_DEGREES = (Convention("df=k", "k > 0", positional=True),)

FAMILIES = (
    Family(
        "Exponential",
        "f(x) = theta*exp(-theta*x); x > 0",
        (Convention("rate=theta", "theta > 0", positional=True), Convention("mean=mu", "mu > 0; theta = 1/mu")),
        aliases=("Exp", "Expo", "Expon"),
        synonyms={"scale": "mean", "lambda": "rate"},
        misleading=("mu", "beta", "sigma", "tau", "mean", "scale"),
    ),
    Family(
        "ShiftedExponential",
        "f(x) = theta*exp(-theta*(x-c)); x > c",
        (
            Convention("location=c, rate=theta", "theta > 0"),
            Convention("location=c, scale=s", "s > 0; theta = 1/s"),
        ),
        aliases=("TwoParameterExponential",),
        synonyms={"shift": "location"},
    ),
    Family(
        "Gamma",
        "f(x) = b^a*x^(a-1)*exp(-b*x)/Gamma(a); x > 0",
        (
            Convention("shape=a, rate=b", "a > 0; b > 0"),
            Convention("shape=a, scale=s", "a > 0; s > 0; b = 1/s"),
            Convention("shape=a, mean=mu", "a > 0; mu > 0; b = a/mu"),
            Convention("mean=mu, sd=sigma", "mu > 0; sigma > 0; a = mu^2/sigma^2; b = mu/sigma^2"),
            Convention("mean=mu, var=v", "mu > 0; v > 0; a = mu^2/v; b = mu/v"),
            Convention("shape=a", "a > 0; b = 1"),
        ),
        aliases=("Gam", "Ga", "Erlang"),
        synonyms={"alpha": "shape"},
    ),
    Family(
        "ChiSquared",
        "f(x) = x^(k/2-1)*exp(-x/2)/(2^(k/2)*Gamma(k/2)); x > 0",
        _DEGREES,
        aliases=("ChiSquare", "ChiSq", "Chi2"),
    ),
    Family("Chi", "f(x) = x^(k-1)*exp(-x^2/2)/(2^(k/2-1)*Gamma(k/2)); x > 0", _DEGREES),
    Family(
        "InverseGamma",
        "f(x) = s^a*x^(-a-1)*exp(-s/x)/Gamma(a); x > 0",
        _SHAPE_AND_SCALE,
        aliases=("InvGamma",),
        rivals=("InverseGamma(shape={}, scale=1/{})",),
    ),
    Family(
        "InverseGaussian",
        "f(x) = sqrt(lambda/(2*pi*x^3))*exp(-lambda*(x-mu)^2/(2*mu^2*x)); x > 0",
        (Convention("mean=mu, shape=lambda", "mu > 0; lambda > 0", positional=True),),
        aliases=("InvGauss", "InvGaussian", "Wald"),
        synonyms={"mu": "mean", "lambda": "shape"},
    ),
    Family(
        "Lognormal",
        "f(x) = exp(-(log(x)-mu)^2/(2*v))/(x*sqrt(2*pi*v)); x > 0",
        (
            Convention("meanlog=mu, varlog=v", "v > 0", positional=True),
            Convention("meanlog=mu, sdlog=sigma", "sigma > 0; v = sigma^2"),
        ),
        aliases=("LogNorm", "LNorm", "LogN"),
        synonyms={"mu": "meanlog", "sigma": "sdlog", "sigma2": "varlog"},
        misleading=SPREAD_LETTERS,
        rivals=("Lognormal({}, {}^2)",),
        note="mu and v are the mean and variance of log(X)",
    ),
    Family(
        "HalfNormal",
        "f(x) = sqrt(2/pi)*exp(-x^2/(2*sigma^2))/sigma; x > 0",
        (Convention("scale=sigma", "sigma > 0"),),
        aliases=("HalfNorm",),
        synonyms={"sigma": "scale"},
        rivals=("HalfNormal(scale=sqrt({}))",),
    ),
    Family("Rayleigh", "f(x) = x/sigma^2*exp(-x^2/(2*sigma^2)); x > 0", _SCALE, synonyms={"sigma": "scale"}),
    Family(
        "Maxwell",
        "f(x) = sqrt(2/pi)*x^2*exp(-x^2/(2*sigma^2))/sigma^3; x > 0",
        _SCALE,
        aliases=("MaxwellBoltzmann",),
        synonyms={"sigma": "scale"},
    ),
    Family(
        "Nakagami",
        "f(x) = 2*(m/omega)^m*x^(2*m-1)*exp(-m*x^2/omega)/Gamma(m); x > 0",
        (Convention("shape=m, spread=omega", "m > 0; omega > 0", positional=True),),
    ),
    Family(
        "Weibull",
        "f(x) = (a/s)*(x/s)^(a-1)*exp(-(x/s)^a); x > 0",
        (*_SHAPE_AND_SCALE, Convention("shape=a, rate=lambda", "a > 0; lambda > 0; s = 1/lambda")),
        aliases=("Weib",),
        rivals=("Weibull(scale={}, shape={})",),
    ),
    Family(
        "Frechet",
        "f(x) = (a/s)*(x/s)^(-a-1)*exp(-(x/s)^(-a)); x > 0",
        _SHAPE_AND_SCALE,
        aliases=("InverseWeibull", "InvWeibull"),
        rivals=("Frechet(scale={}, shape={})",),
    ),
    Family(
        "Lindley",
        "f(x) = theta^2*(1+x)*exp(-theta*x)/(1+theta); x > 0",
        (Convention("rate=theta", "theta > 0", positional=True),),
    ),
    Family(
        "Pareto",
        "f(x) = a*s^a/x^(a+1); x > s",
        _SHAPE_AND_SCALE,
        aliases=("ParetoI",),
        synonyms={"alpha": "shape", "lower": "scale"},
        rivals=("Pareto(scale={}, shape={})", "Lomax(shape={}, scale={})", "Lomax(shape={})"),
    ),
    Family(
        "Lomax",
        "f(x) = a*s^a/(x+s)^(a+1); x > 0",
        _SHAPE_AND_SCALE,
        aliases=("ParetoII",),
        synonyms={"alpha": "shape"},
        rivals=("Lomax(scale={}, shape={})",),
    ),
    Family(
        "GeneralisedPareto",
        "f(x) = (1+xi*x/s)^(-1/xi-1)/s; x > 0",
        (Convention("shape=xi, scale=s", "xi > 0; s > 0"),),
        aliases=("GeneralizedPareto", "GenPareto", "GPD"),
        synonyms={"xi": "shape", "sigma": "scale"},
        rivals=("GeneralisedPareto(scale={}, shape={})", "ShortGeneralisedPareto(shape={}, scale={})"),
        note="for a positive shape; ShortGeneralisedPareto has a negative one",
    ),
    Family(
        "LogLogistic",
        "f(x) = (a/s)*(x/s)^(a-1)/(1+(x/s)^a)^2; x > 0",
        _SHAPE_AND_SCALE,
        aliases=("Fisk",),
        rivals=("LogLogistic(scale={}, shape={})",),
    ),
    Family(
        "Burr",
        "f(x) = c*k*x^(c-1)/(1+x^c)^(k+1); x > 0",
        (Convention("power=c, shape=k", "c > 0; k > 0"),),
        aliases=("Burr12", "BurrXII"),
        rivals=("Burr(shape={}, power={})",),
        note="type XII",
    ),
    Family(
        "BetaPrime",
        "f(x) = x^(a-1)*(1+x)^(-a-b)/B(a,b); x > 0",
        (Convention("alpha=a, beta=b", "a > 0; b > 0", positional=True),),
        aliases=("InvertedBeta",),
        synonyms={"a": "alpha", "b": "beta"},
    ),
    Family(
        "F",
        "f(x) = (a/b)^(a/2)*x^(a/2-1)*(1+a*x/b)^(-(a+b)/2)/B(a/2, b/2); x > 0",
        (Convention("df1=a, df2=b", "a > 0; b > 0", positional=True),),
        aliases=("FisherF", "Snedecor"),
        synonyms={"dfn": "df1", "dfd": "df2"},
    ),
    Family(
        "Levy",
        "f(x) = sqrt(c/(2*pi))*exp(-c/(2*x))/x^(3/2); x > 0",
        (Convention("scale=c", "c > 0", positional=True),),
    ),
)
