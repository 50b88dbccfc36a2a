"""Families on the whole line."""

from symstat.catalogue.family import Convention, Family

SPREAD_LETTERS = ("sigma", "s", "sd", "tau")
"""Letters that suggest a standard deviation or a precision where a variance is due."""

_LOCATION_AND_SCALE = (
    Convention("location=mu, scale=s", "s > 0", positional=True),
    Convention("location=mu", "s = 1"),
    Convention("scale=s", "s > 0; mu = 0"),
)

FAMILIES = (
    Family(
        "Normal",
        "f(x) = exp(-(x-mu)^2/(2*v))/sqrt(2*pi*v); x real",
        (
            Convention("mean=mu, var=v", "v > 0", positional=True),
            Convention("mean=mu, sd=sigma", "sigma > 0; v = sigma^2"),
            Convention("mean=mu, precision=tau", "tau > 0; v = 1/tau"),
        ),
        called="normal",
        aliases=("N", "Norm", "Gaussian", "Gauss"),
        synonyms={"mu": "mean", "location": "mean", "sigma": "sd", "scale": "sd", "sigma2": "var"},
        misleading=SPREAD_LETTERS,
        rivals=("Normal({}, {}^2)",),
    ),
    Family(
        "Laplace",
        "f(x) = exp(-abs(x-mu)/s)/(2*s); x real",
        (*_LOCATION_AND_SCALE, Convention("location=mu, rate=lambda", "lambda > 0; s = 1/lambda")),
        aliases=("DoubleExponential",),
        synonyms={"mean": "location"},
        misleading=("lambda",),
    ),
    Family(
        "Logistic",
        "f(x) = exp(-(x-mu)/s)/(s*(1+exp(-(x-mu)/s))^2); x real",
        _LOCATION_AND_SCALE,
        called="logistic",
        synonyms={"mean": "location"},
    ),
    Family(
        "Gumbel",
        "f(x) = exp(-(x-mu)/s - exp(-(x-mu)/s))/s; x real",
        _LOCATION_AND_SCALE,
        note="for maxima",
    ),
    Family("Cauchy", "f(x) = 1/(pi*s*(1+((x-mu)/s)^2)); x real", _LOCATION_AND_SCALE, aliases=("Lorentz",)),
    Family(
        "StudentT",
        "f(x) = Gamma((nu+1)/2)/(s*sqrt(nu*pi)*Gamma(nu/2))*(1+((x-mu)/s)^2/nu)^(-(nu+1)/2); x real",
        (
            Convention("df=nu", "nu > 0; mu = 0; s = 1", positional=True),
            Convention("df=nu, location=mu, scale=s", "nu > 0; s > 0"),
        ),
        called="t",
        aliases=("t", "Student"),
        synonyms={"nu": "df"},
    ),
)
