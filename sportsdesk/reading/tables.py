"""CSV, TSV and xlsx. The header is the row near the top that names the most known columns."""

import csv
import zipfile
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import IO, Any

from sportsdesk.errors import UserError
from sportsdesk.reading.rows import MAX_ROW_CHARACTERS, Columns, Row

SEPARATORS = ",;\t|"
HEADER_WITHIN = 30  # rows
MAX_INFLATION = 200  # a real workbook packs about ten to one

Line = tuple[int, str]  # with its number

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
    records = _records(enumerate(chain(top[-start:], lines), 1 - start), separator)
    _, header, _ = next(records)
    _require_header(header, name, columns)
    for number, cells, is_doubtful in records:
        where = f"{name}, line {number}"
        if is_doubtful and len(cells) != len(header):
            yield Row(where, fault="its row has a quotation mark that is never closed, or is too long")
        else:
            yield from _row(where, header, cells, columns)


def _records(lines: Iterator[Line], separator: str) -> Iterator[tuple[int, list[str], bool]]:
    """Each record's first line number, its cells, and whether a stray quotation mark has put them in doubt.

    Such a mark swallows the lines after it, so those are read again.
    """
    again: deque[Line] = deque()
    taken: list[Line] = []

    def taking() -> Iterator[str]:
        while line := again.popleft() if again else next(lines, None):
            taken.append(line)
            yield line[1]

    while True:
        in_doubt = bool(again)
        taken.clear()
        try:
            cells = next(csv.reader(taking(), delimiter=separator, skipinitialspace=True, strict=True))
        except StopIteration:
            return
        except csv.Error:
            again.extendleft(reversed(taken[1:]))
            cells, in_doubt = _unquoted(taken[0][1], separator), True
        if taken[0][1].strip():
            yield taken[0][0], cells, in_doubt


def _unquoted(line: str, separator: str) -> list[str]:
    """Many programs write TSV without quoting, so that its quotation marks are plain text."""
    is_plain = len(line) <= MAX_ROW_CHARACTERS and (separator == "\t" or line.count('"') % 2 == 0)
    return line.rstrip("\r\n").split(separator) if is_plain else []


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
