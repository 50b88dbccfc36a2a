"""Maximum-likelihood estimates with their standard errors and intervals."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from symstat.numeric.likelihood.averaging import over_range
from symstat.numeric.likelihood.batches import Batch, batches_of
from symstat.numeric.likelihood.extremes import Extremes
from symstat.numeric.likelihood.maximising import Maximiser
from symstat.numeric.likelihood.verdicts import Verdicts
from symstat.numeric.runtime.accuracy import Floats, Formulae, accurately, stacked, with_errors
from symstat.numeric.runtime.cautions import note_rounding, use_curvature
from symstat.numeric.runtime.intervals import holding, inverted_test, range_over, unbounded_wald
from symstat.numeric.runtime.results import Estimates, normal_multiplier
from symstat.numeric.runtime.samples import Sample

_MARKS = np.array([0, 0.05, 0.2, 0.35, 0.5, 0.65, 0.8, 0.95, 1])


@dataclass(frozen=True, kw_only=True)
class LikelihoodEstimator(Maximiser):
    irregular: str
    """Why the model has no standard errors, if it has none."""
    regular: tuple[int, ...]
    """The unknowns whose variances come from the information."""
    closed_information: bool
    by_score: bool
    """Whether the one unknown's interval inverts the score test, as Wilson's does, and not the likelihood ratio."""
    sides: tuple[int, ...]
    """As in `Extremes`."""
    flat: bool
    """Whether a whole stretch of values is equally likely."""
    by_extremes: tuple[int, ...]
    """The unknowns and targets that depend on the extremes alone."""

    def estimate(self, sample: Sample, level: float) -> Estimates:
        parts = [self._of_batch(batch, level) for batch in batches_of(sample)]
        arrays = zip(*((part.estimate, part.se, part.interval) for part in parts), strict=True)
        estimate, se, interval = (np.concatenate(each, axis=-1) for each in arrays)
        found, first = Estimates(estimate, se, interval), 0
        for part in parts:
            found.failures |= {first + row: reason for row, reason in part.failures.items()}
            found.notes |= {first + row: notes for row, notes in part.notes.items()}
            first += part.estimate.shape[1]
        return found

    def n_covariance(self, unknowns: Floats, sample: Sample) -> Floats:
        """With the shape (unknowns, unknowns, samples)."""
        (batch,) = batches_of(sample)
        verdicts = self.maximum(batch)
        covariance = self._covariance(batch, verdicts) * batch.n[:, None, None]
        return np.broadcast_to(covariance.T, (self.unknowns, self.unknowns, unknowns.shape[1]))

    def _of_batch(self, batch: Batch, level: float) -> Estimates:
        verdicts = self.maximum(batch)
        unknowns, failed = verdicts.parameters, list(verdicts.failures)
        unknowns[:, failed], verdicts.regular[failed] = np.nan, False
        estimate, errors = unknowns.copy(), np.zeros(unknowns.shape)
        covariance = self._covariance(batch, verdicts)
        variance = covariance.diagonal(axis1=1, axis2=2).T
        if len(self.names) > self.unknowns:
            estimate, errors = with_errors(self.formulas.targets, *unknowns)
            slopes = accurately(self.formulas.gradients, *unknowns).reshape(len(self.names), self.unknowns, -1).T
            weights = slopes[:, None] * slopes[:, :, None]
            variance = np.where(weights == 0, 0, weights * covariance[..., None]).sum(axis=(1, 2)).T
        se = np.where(np.isfinite(variance) & np.isfinite(estimate) & verdicts.regular, np.sqrt(variance), np.nan)
        found = Estimates(estimate, se, se, verdicts.failures, verdicts.notes)
        errors[: self.unknowns] += verdicts.errors
        note_rounding(found, np.fmax.reduce(errors / np.fmax(abs(estimate), se)))
        if len(self.names) > self.unknowns and self.closed_information and not self.sides:
            use_curvature(found, self.names, self.unknowns, self.formulas, batch.n, se[: self.unknowns].min(axis=0) > 0)
        found.interval = np.where(np.isnan(se), np.nan, holding(self._intervals(batch, found, level), estimate))
        self._explain(batch, found, verdicts, variance, level)
        return found

    def _covariance(self, batch: Batch, verdicts: Verdicts) -> Floats:
        """With the shape (samples, unknowns, unknowns)."""
        unknowns, count = verdicts.parameters, len(self.regular)
        covariance = np.full((len(batch.n), self.unknowns, self.unknowns), np.nan if self.irregular else 0.0)
        if self.irregular or not verdicts.regular.any():
            return np.asarray(covariance + np.nan)
        if self.regular:
            if self.closed_information:
                inverse = self._bounds(verdicts).T.reshape(-1, count, count)
            else:
                inverse = _inverses(self._information(batch.in_order().sketch(), unknowns))
            covariance[:, np.array(self.regular)[:, None], self.regular] = inverse / batch.n[:, None, None]
        if self.sides:
            slopes = stacked(self.formulas.end_slopes(*unknowns), batch.n.shape).T.reshape(
                len(batch.n), self.unknowns, -1
            )
            weights = slopes[:, :, None, :, None] * slopes[:, None, :, None, :]
            spread = Extremes(self.formulas, self.sides, self.discrete, unknowns, batch.n).covariance()
            covariance += np.where(weights == 0, 0, weights * spread[:, None, None]).sum(axis=(3, 4))
        return np.where(verdicts.regular[:, None, None], covariance, np.nan)

    def _bounds(self, verdicts: Verdicts) -> Floats:
        """Straight from the totals if possible: an estimate near 1 has lost the digits of its distance from 1."""
        formulas = self.formulas
        if verdicts.totals is None:
            return accurately(formulas.bounds, *verdicts.parameters)
        return accurately(lambda *totals: formulas.bounds(*formulas.closed(*totals)), *verdicts.totals)

    def _information(self, batch: Batch, unknowns: Floats) -> Floats:
        """The expectation of the scores' products; NaN where it is infinite, or cannot be computed."""
        rows, columns = np.triu_indices(len(self.regular))
        scores = batch.means(self.formulas.score_sizes, unknowns, np.arange(len(batch.n)))
        sizes = np.where(np.isfinite(scores) & (scores > 0), scores, 1)

        def products(x: Floats) -> Floats:
            density, *slopes = stacked(self.formulas.weighted_scores(x, *unknowns[..., None]), x.shape)
            scaled = np.array(slopes) / sizes[..., None] * np.sqrt(density)
            return np.concatenate([density[None], scaled[rows] * scaled[columns]])

        bends = stacked(self.formulas.bends(*unknowns), batch.n.shape).T
        marks, spread = np.hstack([batch.quantiles(_MARKS), bends]), batch.spread()
        pieces = stacked(self.formulas.pieces(*unknowns), batch.n.shape).reshape(-1, 2, len(batch.n))
        totals, errors = np.sum(
            [over_range(products, lower, upper, marks, spread, self.discrete) for lower, upper in pieces], axis=0
        )
        reliable = (abs(totals[0] - 1) < 1e-4) & (errors.max(axis=0) < 1e-4 * totals.max(axis=0))
        information = np.empty((len(batch.n), len(self.regular), len(self.regular)))
        entries = np.where(reliable, totals[1:] * sizes[rows] * sizes[columns], np.nan)
        information[:, rows, columns] = information[:, columns, rows] = entries.T
        return information

    def _intervals(self, batch: Batch, found: Estimates, level: float) -> Floats:
        if self.unknowns == 1 and not self.sides and not self.irregular:
            ends = self._by_test(batch, found.estimate[0], found.se[0], level)
            return ends[:, None] if len(self.names) == 1 else range_over(self.formulas.targets, ends, found.estimate[0])
        ends = unbounded_wald(found.estimate, found.se, batch.n, level, self.ranges)
        if self.by_extremes:
            extremes = Extremes(self.formulas, self.sides, self.discrete, found.estimate[: self.unknowns], batch.n)
            corners = extremes.corners(batch.lowest, batch.highest, level, bool(self.regular))
            if self.flat:
                possible = stacked(self.formulas.equally_likely(batch.lowest, batch.highest), batch.n.shape)
                corners = [np.clip(corner, *possible) for corner in corners]
            values = np.array([stacked(self.formulas.targets(*corner), batch.n.shape) for corner in corners])
            reach = np.array([values.min(axis=0), values.max(axis=0)])
            if self.unknowns == 1 and len(self.names) > 1:
                reach = range_over(self.formulas.targets, reach[:, 0], found.estimate[0])
            reach = np.where(np.isnan(reach), np.transpose(self.ranges)[..., None], reach)
            ends[:, self.by_extremes] = reach[:, self.by_extremes]
        return ends

    def _by_test(self, batch: Batch, estimate: Floats, se: Floats, level: float) -> Floats:
        """The values around the estimate that the score test, or the likelihood-ratio test, does not reject."""
        batch, rows = batch.in_order() if self.discrete else batch, np.tile(np.arange(len(batch.n)), 2)

        def mean(formula: Formulae, theta: Floats) -> Any:
            return batch.means(formula, theta.reshape(1, -1), rows)[0].reshape(2, -1)

        def log_density(x: Floats, theta: Floats) -> Any:
            return self.formulas.log_density(x, *self.formulas.searched(theta))

        top = mean(log_density, np.array([estimate, estimate]))

        def distance(theta: Floats) -> Any:
            if self.by_score and np.isfinite(se).any():
                return abs(mean(self.formulas.residuals, theta)) * np.sqrt(batch.n * self.formulas.bounds(theta)[0])
            return np.sqrt(2 * batch.n * np.maximum(top - mean(log_density, theta), 0))

        return inverted_test(distance, normal_multiplier(level), estimate, se, batch.n, self.ranges[0])

    def _explain(self, batch: Batch, found: Estimates, verdicts: Verdicts, variance: Floats, level: float) -> None:
        everywhere = np.ones(len(batch.n), dtype=bool)
        if self.flat:
            least, greatest = stacked(self.formulas.equally_likely(batch.lowest, batch.highest), batch.n.shape)
            wording = "Every value of {} from {:.6g} to {:.6g} has the same likelihood. The estimate is midway."
            found.note(least < greatest, lambda row: wording.format(self.names[0], least[row], greatest[row]))
        if self.irregular:
            found.note(everywhere, self.irregular)
            return
        found.note(~verdicts.regular, "The usual standard errors and intervals do not hold there.")
        if self.unknowns == 1 and not self.sides and not verdicts.regular.all():
            lower, upper = self._by_test(batch, found.estimate[0], found.se[0], level)
            wording = "A test at the {:.3g}% level rejects no value of {} from {:.6g} to {:.6g}."
            found.note(
                ~verdicts.regular & (lower < upper),
                lambda row: wording.format(100 * (1 - level), self.names[0], lower[row], upper[row]),
            )
        for name, estimate, spread in zip(self.names, found.estimate, variance, strict=True):
            cause = (
                "its variance is infinite"
                if self.sides
                else "the Fisher information is infinite, singular or out of reach"
            )
            found.note(~np.isfinite(estimate), f"{name} has no finite value at these estimates.")
            found.note(
                verdicts.regular & np.isfinite(estimate) & ~(np.isfinite(spread) & (spread >= 0)),
                f"{name} has no standard error or interval: {cause}.",
            )


def _inverses(matrices: Floats) -> Floats:
    """NaN unless a matrix is clearly positive definite."""
    scale = np.sqrt(matrices.diagonal(axis1=1, axis2=2))
    units = scale[:, None] * scale[:, :, None]
    sizes, directions = np.linalg.eigh(np.nan_to_num(matrices / units, posinf=0, neginf=0))
    sizes = np.where(sizes[:, :1] > 1e-11, sizes, np.nan)
    return np.asarray(directions / sizes[:, None] @ directions.mT / units)
