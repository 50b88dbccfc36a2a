"""Data files, for `fit`."""

from symstat.tables.reading import read_table
from symstat.tables.record import Table

__all__ = ["Table", "read_table"]
