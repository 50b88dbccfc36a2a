"""Dask arrays and series, reduced where they lie: only each block's summary travels."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Any

import dask
import numpy as np

from symstat.errors import SymstatError
from symstat.numeric.labels import coded
from symstat.numeric.runtime.data import BadValue, as_numbers
from symstat.numeric.sources import Chunk, Result, Source
from symstat.tables.record import NO_GROUP


class DaskSource(Source):
    """Runs on whichever scheduler or cluster is current."""

    def __init__(self, data: Any, counts: Any, by: Any) -> None:
        values = _blocks(data, "data")
        absent = [None] * len(values)
        others = [absent if each is None else _blocks(each, "counts and groups") for each in (counts, by)]
        if any(len(blocks) != len(values) for blocks in others):
            raise _unaligned()
        self._blocks = list(zip(values, *others, strict=True))
        if by is not None:
            self.grouped = True
            found = dask.compute(*map(dask.delayed(_labels), others[1]))
            self.labels = list(dict.fromkeys(label for labels in found for label in labels))

    def each(self, job: Callable[[Chunk], Result]) -> list[Result]:
        task = dask.delayed(partial(_run, job, self.labels))
        results, rows = [], 0
        for length, result in dask.compute(*(task(*block) for block in self._blocks)):
            if isinstance(result, BadValue):
                raise result.after(rows)
            rows += length
            results += [result] if length else []
        return results


def _blocks(collection: Any, name: str) -> list[Any]:
    if not hasattr(collection, "to_delayed") or collection.ndim != 1:
        raise SymstatError("bad-data", f"With Dask, the {name} must be a Dask series or a one-dimensional Dask array.")
    return list(collection.to_delayed())


def _labels(by: Any) -> list[Hashable]:
    codes, labels = coded(by)
    return [labels[code] for code in np.unique(codes).tolist() if code != NO_GROUP]


def _run(job: Callable[[Chunk], Any], labels: Sequence[Hashable], values: Any, counts: Any, by: Any) -> tuple[int, Any]:
    """A fault is returned, not raised: only the client knows how many rows came before."""
    if any(column is not None and len(column) != len(values) for column in (counts, by)):
        raise _unaligned()
    if not len(values):
        return 0, None
    codes = None
    if by is not None:
        own_codes, own_labels = coded(by)
        positions = {label: code for code, label in enumerate(labels)}
        codes = np.array([*(positions.get(label, NO_GROUP) for label in own_labels), NO_GROUP])[own_codes]
    try:
        weights = None if counts is None else as_numbers(counts, "counts")
        return len(values), job(Chunk(as_numbers(values), weights, codes, len(labels)))
    except BadValue as fault:
        return len(values), fault


def _unaligned() -> SymstatError:
    return SymstatError("bad-data", "With Dask, the data, counts and groups must be split into the same blocks.")
