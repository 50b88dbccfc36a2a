"""What every estimator shares, whatever its method."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from symstat.numeric.runtime.accuracy import Floats, accurately, stacked
from symstat.numeric.runtime.data import Support, told_apart, written
from symstat.numeric.runtime.intervals import range_over
from symstat.numeric.runtime.results import Estimates, normal_multiplier
from symstat.numeric.runtime.samples import Reducer, Sample, as_rows


@dataclass(frozen=True, kw_only=True)
class Estimator:
    formulas: Any
    """The model's own functions, as attributes."""
    names: tuple[str, ...]
    """The unknowns, then the targets."""
    unknowns: int
    ranges: tuple[tuple[float, float], ...]
    """The bounds on each."""
    support: Support
    moving_support: bool = False
    """Whether the ends of the support depend on the unknowns."""
    orders: tuple[int, ...] = ()
    """For each result of the formula `statistics`, the highest power to sum. With none, the data are kept whole."""

    def estimate(self, sample: Sample, level: float) -> Estimates:
        raise NotImplementedError

    def n_covariance(self, unknowns: Floats, sample: Sample) -> Floats:
        """n times the covariance matrix of the unknowns' estimates, for each column of them; NaN for none."""
        entries = accurately(self.formulas.covariances, *unknowns)
        return entries.reshape(self.unknowns, self.unknowns, -1)

    def _targets_over(self, ends: Floats, estimate: Floats) -> Floats:
        """The range of each result, within its bounds, over the interval of the only unknown."""
        reach: Floats = range_over(self.formulas.targets, ends, estimate).clip(*np.transpose(self.ranges)[..., None])
        return reach

    def reducer(self, skip_missing: bool = False) -> Reducer:
        statistics = self.formulas.statistics if self.orders else lambda values: ()
        return Reducer(self.support, statistics, self.orders, skip_missing)

    @np.errstate(all="ignore")
    def run(self, sample: Sample, level: float) -> Estimates:
        """The estimates, with notes on any that the data rule out."""
        normal_multiplier(level)
        found = self.estimate(sample, level)
        if self.moving_support and not sample.simulated:
            lower, upper = stacked(self.formulas.ends(*found.estimate[: self.unknowns]), sample.n.shape)
            slack = 1e-12 * np.fmax(abs(sample.lowest), abs(sample.highest))
            found.note(sample.lowest < lower - slack, lambda i: _ruled_out("below", lower[i], sample.lowest[i]))
            found.note(sample.highest > upper + slack, lambda i: _ruled_out("above", upper[i], sample.highest[i]))
        return found

    def data_notes(self, skipped: int, extremes: tuple[float, float]) -> list[str]:
        notes = []
        if skipped:
            rows = "1 row with a missing value was" if skipped == 1 else "{:,} rows with missing values were"
            notes.append(rows.format(skipped) + " left out.")
        for end in self.support.open_ends:
            if end in extremes:
                notes.append(
                    f"The value {written(end)} is on the edge of the support, {self.support.text}, "
                    "and was taken to be rounded."
                )
        return notes

    def fit(self, data: Any, counts: Any, level: float) -> dict[str, Any]:
        sample = self.reducer().sample(*as_rows(data, counts))
        found = self.run(sample, level)
        notes = [*self.data_notes(0, (sample.lowest[0], sample.highest[0])), *found.notes.get(0, ())]
        return as_dictionary(int(sample.n[0]), self.names, found.entries(0, level), notes)


def _ruled_out(side: str, end: float, value: float) -> str:
    return (
        f"The data rule out these estimates: they allow no value {side} {told_apart(end, value)}, "
        f"but {written(value)} was observed."
    )


def as_dictionary(n: int, names: Sequence[str], entries: Sequence[Any], notes: Sequence[str]) -> dict[str, Any]:
    return {"n": n, "estimates": dict(zip(names, entries, strict=True)), "notes": list(notes)}
