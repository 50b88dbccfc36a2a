"""A derived estimator as a statistic of the sample."""

from sympy import Expr

from symstat.document.symbols import SampleMax, SampleMean, SampleMin, SampleSum
from symstat.sampling.sample import Sample


def from_notation(sample: Sample, shown: Expr) -> Expr:
    """The statistic that a formula in the notation of documents stands for."""
    if isinstance(shown, SampleMax | SampleMin):
        return sample.maximum if isinstance(shown, SampleMax) else sample.minimum
    if isinstance(shown, SampleMean | SampleSum):
        term = from_notation(sample, shown.args[0])
        return sample.mean_of(term) if isinstance(shown, SampleMean) else sample.total_of(term)
    if sample.model and shown == sample.model.sample_size:
        return sample.n
    return shown.func(*(from_notation(sample, part) for part in shown.args)) if shown.args else shown
