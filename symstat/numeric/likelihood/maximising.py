"""Maximum likelihood: closed forms where they apply, and a search for the highest point where they do not."""

from dataclasses import dataclass

import numpy as np

from symstat.numeric.likelihood.batches import Batch, Indices
from symstat.numeric.likelihood.searching import is_unbounded, search
from symstat.numeric.likelihood.surface import Flags, Surface
from symstat.numeric.likelihood.verdicts import Verdicts, judged
from symstat.numeric.runtime.accuracy import EPSILON, Floats, Tracked, accurately, bounded, stacked
from symstat.numeric.runtime.cautions import ON_EDGE
from symstat.numeric.runtime.estimator import Estimator


@dataclass(frozen=True, kw_only=True)
class Maximiser(Estimator):
    discrete: bool
    passes: int
    """How many passes over the data the closed forms take; 0 where there are none."""
    solved: tuple[int, ...]
    """The unknowns whose closed forms come from setting the score to zero."""
    median: int | None
    """The unknown that is estimated by a median."""
    parameters: tuple[str, ...]
    """What the search moves: the unknowns in another order, or with one replaced by the place of a corner."""
    bounded: tuple[tuple[bool, bool], ...]
    nested: bool
    corners: tuple[int, ...]
    poles: tuple[int, ...]
    parts: tuple[tuple[int, ...], ...]
    climbs: int
    """From how many starting points to climb."""

    def surface(self, batch: Batch) -> Surface:
        return Surface(self.formulas, batch, self.bounded, self.nested)

    def maximum(self, batch: Batch) -> Verdicts:
        """With a row for each unknown."""
        verdicts = Verdicts(np.full((self.unknowns, len(batch.n)), np.nan), np.ones(len(batch.n), dtype=bool))
        waiting = np.ones(len(batch.n), dtype=bool)
        if self.passes:
            self._closed_forms(batch, verdicts)
            if not np.isnan(verdicts.parameters).all(axis=1).any():
                waiting = ~self._accepted(batch, verdicts)
                verdicts.parameters[:, waiting] = np.nan
        if waiting.any():
            verdicts.totals, verdicts.errors = None, np.where(waiting, 0, verdicts.errors)
            self._search((batch if waiting.all() else batch[waiting]).in_order(), np.flatnonzero(waiting), verdicts)
        return verdicts

    def _closed_forms(self, batch: Batch, verdicts: Verdicts) -> None:
        unknowns, rows = verdicts.parameters, np.arange(len(batch.n))
        middle = batch.in_order().middle_values() if self.median is not None else np.zeros((2, len(rows)))
        for _ in range(self.passes):
            totals = batch.means(self.formulas.summands, unknowns, rows) * batch.n
            given = [batch.n, batch.lowest, batch.highest, *middle]
            if self.discrete and (abs(totals - totals.round()) <= 4 * EPSILON * abs(totals)).all():  # exact counts
                verdicts.totals = np.array([*given, *totals.round()])
                unknowns = accurately(self.formulas.closed, *verdicts.totals)
            else:
                found = self.formulas.closed(*map(Tracked, given), *map(_rounded, totals))
                (unknowns, verdicts.errors), verdicts.totals = bounded(found, rows.shape), None
        verdicts.parameters = unknowns
        if self.median is not None:
            for row in np.flatnonzero(middle[0] < middle[1]).tolist():
                verdicts.notes[row] = [
                    f"Any median of the data, from {middle[0, row]:.6g} to {middle[1, row]:.6g}, gives the same "
                    f"likelihood. The estimate of {self.names[self.median]} is midway."
                ]

    def _accepted(self, batch: Batch, verdicts: Verdicts) -> Flags:
        """Where the closed forms lie in the parameter space and solve the likelihood equations."""
        unknowns, rows = verdicts.parameters, np.arange(len(batch.n))
        point = stacked(self.formulas.searched(*unknowns), rows.shape)
        margins, slack = bounded(self.formulas.margins(*map(_rounded, unknowns)), rows.shape)
        room, more_slack = bounded(
            self.formulas.room(*map(_rounded, (*point, batch.lowest, batch.highest))), rows.shape
        )
        accepted = np.isfinite(unknowns).all(axis=0) & (room >= -4 * more_slack).all(axis=0)
        on_edge = accepted & (margins <= 4 * slack).any(axis=0)
        if not self.discrete and on_edge.any():
            accepted &= ~on_edge | np.isfinite(batch.means(self.formulas.log_density, point, rows)[0])
        if self.solved:
            means = batch.means(self.formulas.residuals, unknowns, rows).reshape(2, -1, len(rows))
            accepted &= on_edge | (abs(means[0]) <= 1e-5 * means[1]).all(axis=0)
        for row in np.flatnonzero(accepted & on_edge).tolist():
            verdicts.notes.setdefault(row, []).append(ON_EDGE)
        return np.asarray(accepted)

    def _search(self, batch: Batch, rows: Indices, verdicts: Verdicts) -> None:
        surface = self.surface(batch)
        fixed = stacked(self.formulas.searched(*verdicts.parameters[:, rows]), rows.shape)
        found = search(surface, fixed, self.corners, self.climbs)
        if np.isinf(found.best.height).any() and not np.isnan(fixed).all():  # the closed forms left the space
            found = search(surface, np.where(np.isinf(found.best.height), np.nan, fixed), self.corners, self.climbs)
        more = judged(surface, found, self.parameters, is_unbounded(found, self.poles, self.parts), self.discrete)
        verdicts.parameters[:, rows] = stacked(self.formulas.unknowns_at(*more.parameters), rows.shape)
        verdicts.regular[rows] = more.regular
        verdicts.failures |= {int(rows[index]): reason for index, reason in more.failures.items()}
        for index, notes in more.notes.items():
            verdicts.notes.setdefault(int(rows[index]), []).extend(notes)


def _rounded(values: Floats) -> Tracked:
    return Tracked(values, EPSILON * abs(values))
