"""CSV, TSV and xlsx. The header is the row near the top that names the most known columns."""

import csv
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, tee
from typing import IO, Any

from sportsdesk.errors import UserError
from sportsdesk.reading.rows import MAX_ROW_CHARACTERS, Columns, Row

SEPARATORS = ",;\t|"
HEADER_WITHIN = 30  # rows
MAX_INFLATION = 200  # a real workbook packs about ten to one

csv.field_size_limit(MAX_ROW_CHARACTERS)


def read_csv(lines: Iterator[str], name: str, columns: Columns) -> Iterator[Row]:
    top = list(islice(lines, HEADER_WITHIN))
    readings = [
        (_fitness(cells, columns), -number, len(cells), separator)
        for number, line in enumerate(top)
        for separator in SEPARATORS
        for cells in csv.reader([line[:5000].replace("\0", "")], delimiter=separator, skipinitialspace=True)
    ]
    fitness, start, _, separator = max(readings, default=(0, 0, 0, ","))
    if not fitness:
        _require_header(next(csv.reader([line[:5000] for line in top if line.strip()][:1]), []), name, columns)
    records = _records(chain(top[-start:], lines), separator)
    taken, cells = next(records)
    header, first = cells or [], len(taken) - start + 1
    _require_header(header, name, columns)
    for taken, cells in records:
        if (cells is None or taken[1:]) and separator == "\t" and (rows := _unquoted(taken, len(header))):
            for number, row in enumerate(rows, first):
                yield from _row(f"{name}, line {number}", header, row, columns)
        elif cells is None:
            span = f"lines {first} to {first + len(taken) - 1}" if taken[1:] else f"line {first}"
            yield Row(f"{name}, {span}", fault="the quotation marks do not pair up, or the row is too long")
        else:
            yield from _row(f"{name}, line {first}", header, cells, columns)
        first += len(taken)


def _records(lines: Iterator[str], separator: str) -> Iterator[tuple[list[str], list[str] | None]]:
    """Each record's lines, and its cells unless it is malformed."""
    to_parse, as_written = tee(lines)
    reader = csv.reader(to_parse, delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        before = reader.line_num
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            cells = None
        yield list(islice(as_written, reader.line_num - before)), cells


def _unquoted(lines: list[str], width: int) -> list[list[str]]:
    """Many programs write TSV without quoting. That shows when each line has a whole row's tabs."""
    rows = [line.rstrip("\r\n").split("\t") for line in lines]
    are_whole = all(len(row) == width or row == [""] for row in rows)
    return rows if width > 1 and are_whole and max(map(len, lines)) <= MAX_ROW_CHARACTERS else []


def read_xlsx(file: IO[bytes], name: str, columns: Columns) -> Iterator[Row]:
    """Every sheet that has a header."""
    import openpyxl

    try:
        parts = zipfile.ZipFile(file).infolist()
        if sum(part.file_size for part in parts) > MAX_INFLATION * sum(part.compress_size for part in parts) + 2**26:
            raise UserError(f"{name} unpacks to over {MAX_INFLATION} times its size; save it again, or as CSV.")
        workbook = openpyxl.load_workbook(file, read_only=True, data_only=True)
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError, OSError):
        raise UserError(f"{name} is not a readable workbook; save it again as .xlsx or as CSV.") from None
    headers = []
    for sheet in workbook.worksheets:
        sheet.reset_dimensions()  # some programs record a sheet's size wrongly
        rows = enumerate(sheet.iter_rows(values_only=True), 1)
        top = list(islice(rows, HEADER_WITHIN))
        start, header = max(top, key=lambda row: (_fitness(row[1], columns), any(row[1])), default=(0, ()))
        headers.append(header)
        if _fitness(header, columns):
            columns.require_chosen(header, name)
            for number, cells in chain(top[start:], rows):
                yield from _row(f"{name}, sheet {sheet.title}, row {number}", header, cells[: len(header)], columns)
    _require_header(max(headers, key=lambda header: _fitness(header, columns), default=()), name, columns)


def _fitness(cells: Iterable[Any], columns: Columns) -> int:
    found = columns.among(cells)
    return len(found) if found.keys() & {"title", "text"} else 0


def _require_header(header: Sequence[Any], name: str, columns: Columns) -> None:
    columns.require_chosen(header, name)
    if not _fitness(header, columns):
        seen = ", ".join(str(cell)[:30] for cell in header[:12] if cell) or "no rows"
        raise UserError(f"{name} has no column for a title or a text (it has {seen}); name one with --text-column.")


def _row(where: str, header: Sequence[Any], cells: Sequence[Any], columns: Columns) -> Iterator[Row]:
    filled = [str(cell).strip() for cell in cells if cell is not None and str(cell).strip()]
    if not filled or filled == [str(name).strip() for name in header if name]:  # empty, or the header again
        return
    if any(str(cell).strip() for cell in cells[len(header) :]):
        yield Row(where, fault=f"it has {len(cells)} cells for {len(header)} columns; put quotes round its text")
    elif len(filled) == 1 and len(header) > 2 and len(cells) == 1:
        yield Row(where, fault=f"it has one cell for {len(header)} columns, like a note and not an article")
    else:
        padded = chain(cells, [None] * len(header))
        yield columns.row(where, dict(reversed(list(zip(header, padded, strict=False)))))
