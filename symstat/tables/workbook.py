"""One sheet of an Excel or OpenDocument workbook."""

import zipfile
from collections.abc import Iterator
from itertools import islice

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, MergedCellsNotSupported, SheetVisibleEnum

from symstat import limits
from symstat.errors import SymstatError
from symstat.tables.cells import Row, as_cell, is_number, name_key, quoted
from symstat.tables.grid import BATCH_ROWS, HEAD_ROWS, Grid, Request
from symstat.tables.options import Options
from symstat.tables.source import Source

Ranges = list[tuple[tuple[int, int], tuple[int, int]]]
"""The first and the last cell of each, as a row and a column counted from 0."""

_FEWEST_ROWS = 5


def workbook_grid(source: Source, options: Options) -> Grid:
    try:
        _check_size(source)
        with source.open() as file:
            book = CalamineWorkbook.from_filelike(file)
        sheet, notes = _choose_sheet(book, source.name, options)
        merged = [] if options.by is None else _merged_ranges(book, sheet.name)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise SymstatError(
            "bad-data",
            f"{source.name} cannot be read as a workbook ({error}). If it is an archive, unpack it; "
            "if it has a password, save a copy without one.",
        ) from error

    def scan(request: Request) -> Iterator[list[Row]]:
        rows = _rows(sheet)
        if (column := request.selection.groups) is not None:
            rows = _with_merged_labels(rows, column, merged)
        while batch := list(islice(rows, BATCH_ROWS)):
            yield batch
            request.progress(batch[-1].number / (sheet.total_height + 1))

    return Grid(source.name, _head(sheet), scan, "row", notes=notes)


def _check_size(source: Source) -> None:
    with source.open() as file:
        size = source.size
        if zipfile.is_zipfile(file):
            size = sum(member.file_size for member in zipfile.ZipFile(file).infolist())
    if size > limits.WORKBOOK_BYTES:
        raise SymstatError(
            "limit", f"{source.name} unpacks to over {limits.WORKBOOK_BYTES:,} bytes. Save the data as CSV."
        )


def _choose_sheet(book: CalamineWorkbook, name: str, options: Options) -> tuple[CalamineSheet, list[str]]:
    """The sheet asked for, or else the first that has the named columns, or else the first with data."""
    titles = book.sheet_names
    if options.sheet is not None:
        for position, title in [*((0, title) for title in titles), *enumerate(titles, 1)]:
            if name_key(options.sheet) == (str(position) if position else name_key(title)):
                return _load(book, title), []
        raise SymstatError(
            "bad-data", f"{name} has no sheet {quoted(options.sheet)}. It has {', '.join(map(quoted, titles))}."
        )
    visible = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
    sheets = {title: _load(book, title) for title in visible}
    heads = {title: _head(sheet) for title, sheet in sheets.items()}
    heights = {title: sum(any(map(is_number, row.cells)) for row in head) for title, head in heads.items()}
    # A cover or a page of notes holds a year or a version, and the data are on a far longer sheet.
    least = min(_FEWEST_ROWS, max(heights.values(), default=0) / _FEWEST_ROWS)
    with_numbers = sorted(filter(heights.get, visible), key=lambda title: heights[title] < least)
    wanted = set(map(name_key, options.named))
    with_columns = [
        title for title in with_numbers if wanted <= {name_key(cell) for row in heads[title] for cell in row.cells}
    ]
    if not titles:
        raise SymstatError("bad-data", f"{name} has no sheets.")
    chosen = (with_columns or with_numbers or titles)[0]
    others = [title for title in with_numbers if title != chosen]
    notes = [
        f"The sheet {quoted(chosen)} was read. For another, use {options.spell('sheet', other)}."
        for other in others[:1]
    ]
    return sheets[chosen] if chosen in sheets else _load(book, chosen), notes


def _load(book: CalamineWorkbook, title: str) -> CalamineSheet:
    return book.get_sheet_by_name(title, load_merged_cells=False)


def _merged_ranges(book: CalamineWorkbook, title: str) -> Ranges:
    try:
        return book.get_sheet_by_name(title, load_merged_cells=True).merged_cell_ranges or []
    except MergedCellsNotSupported:  # in OpenDocument
        return []


def _with_merged_labels(rows: Iterator[Row], column: int, merged: Ranges) -> Iterator[Row]:
    """A label in a cell that is merged down over several rows is stored in the first alone."""
    lasts = {top + 1: bottom + 1 for (top, left), (bottom, _) in merged if left == column}
    label, last = "", 0
    for row in rows:
        if row.number in lasts:
            label, last = row.cell(column), lasts[row.number]
        elif row.number <= last and row.filled:
            row.cells[column] = label
        yield row


def _head(sheet: CalamineSheet) -> list[Row]:
    return list(islice(_rows(sheet), HEAD_ROWS))


def _rows(sheet: CalamineSheet) -> Iterator[Row]:
    if sheet.start is not None:
        # Empty rows at the top are given, and empty columns at the left are not.
        margin = [""] * sheet.start[1]
        for number, values in enumerate(sheet.iter_rows(), 1):
            yield Row(number, margin + [as_cell(value) for value in values])
