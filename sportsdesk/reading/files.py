"""Open a file or folder, see what it holds, and hand it to the right reader."""

import gzip
import io
import json
import re
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import IO, cast

from sportsdesk.decoding import encoding_of
from sportsdesk.errors import UserError
from sportsdesk.exporting import FASTTEXT_MARK
from sportsdesk.reading import objects, tables
from sportsdesk.reading.rows import MAX_ROW_CHARACTERS, Columns, Row

STANDARD_INPUT = Path("-")
_OPENING = 2**20
_JSON_START = re.compile(r'(?:.*\n){0,3}?[ \t]*(?:\[\s*)?\{\s*"')  # perhaps after a comment, which is then reported
_HEADLINE = re.compile(r"([^\r\n]{1,160}(?<![.,:;\s]))[ \t]*(?:\r?\n){2,}(?=\S)")  # a short line, then an empty one
_TABLES, _PAGES, _JSON = (".csv", ".tsv", ".tab"), (".html", ".htm", ".xhtml"), (".json", ".jsonl", ".ndjson")


def archives_in(path: Path) -> list[Path]:
    """The WARC files, which the crawler's code reads."""
    found = sorted(path.rglob("*")) if path.is_dir() else [path]
    return [file for file in found if file.name.lower().endswith((".warc", ".warc.gz"))]


def read(path: Path, columns: Columns, *, leave_archives: bool = False) -> Iterator[Row]:
    """In a folder, the name of each subfolder is the label of what it holds."""
    if (archives := archives_in(path)) and not leave_archives:
        raise UserError(f"{archives[0]} is a web archive, which only `import` reads; import it first.")
    if not path.is_dir():
        yield from () if archives else _read_file(path, columns)
        return
    for file in sorted(set(path.rglob("*")) - set(archives)):
        parts = file.relative_to(path).parts
        is_clutter = any(part.startswith((".", "__MACOSX", "~$")) or part.endswith("_files") for part in parts)
        if not file.is_file() or is_clutter or file.name.lower() in ("thumbs.db", "desktop.ini"):
            continue
        if len(parts) == 1 and file.stem.lower() in ("readme", "license", "licence"):
            continue
        try:
            for row in _read_file(file, columns):
                if parts[1:] and not row.fields.get("label"):
                    row.fields["label"] = parts[0]
                yield row
        except UserError as error:
            yield Row(str(file), fault=str(error).removeprefix(f"{file} ").rstrip("."))


def _read_file(path: Path, columns: Columns) -> Iterator[Row]:
    name = "standard input" if path == STANDARD_INPUT else str(path)
    try:
        with _opened(path) as file:
            yield from _read_stream(file, name, Path(path.name.lower().removesuffix(".gz")).suffix, columns)
    except (EOFError, zlib.error, gzip.BadGzipFile):
        yield Row(name, fault="the compressed file is cut short or damaged, and the rest is unread")
    except UnicodeDecodeError as error:
        context = error.object[max(error.start - 30, 0) : error.start].decode(error.encoding, "ignore")
        yield Row(name, fault=f"its encoding changes after {context!r}, and the rest is unread; save it as UTF-8")


@contextmanager
def _opened(path: Path) -> Iterator[IO[bytes]]:
    with ExitStack() as stack:
        file: IO[bytes] = sys.stdin.buffer if path == STANDARD_INPUT else stack.enter_context(path.open("rb"))
        if not file.seekable():
            copy = stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(file, copy)
            file = copy
        file.seek(0)
        is_packed = file.read(2) == b"\x1f\x8b"
        file.seek(0)
        yield cast("IO[bytes]", gzip.GzipFile(fileobj=file)) if is_packed else file


def _read_stream(file: IO[bytes], name: str, suffix: str, columns: Columns) -> Iterator[Row]:
    opening = file.read(_OPENING) + file.readline(_OPENING)
    file.seek(0)
    if opening.startswith(b"PK\3\4"):
        yield from tables.read_xlsx(file, name, columns)
        return
    if not opening.strip() and suffix in (*_TABLES, *_JSON, *_PAGES, ".xlsx"):
        raise UserError(f"{name} is empty; save or export it again.")
    encoding = encoding_of(opening)
    start = opening[:_OPENING].decode(encoding, "ignore").lstrip("\ufeff\x1e \t\r\n")
    if start[:1000].count("\0") > 5 or start.startswith(("%PDF", "{\\rtf")):
        raise UserError(f"{name} is not text, a web page or an .xlsx workbook; save it as one of those.")
    text = io.TextIOWrapper(file, encoding, newline="")
    if start.startswith(FASTTEXT_MARK):
        yield from _fasttext(_lines(text), name)
    elif suffix in _TABLES or (suffix not in (*_JSON, *_PAGES) and _starts_with_header(start, columns)):
        yield from tables.read_csv(_lines(text), name, columns)
    elif suffix in _PAGES or start[:15].lower().startswith(("<!doctype html", "<html")):
        yield _page(_whole(text, name), name)
    elif suffix not in _JSON and not _JSON_START.match(start):
        yield _plain_text(_whole(text, name), name)
    elif _is_line_by_line(start, suffix, columns):
        yield from objects.read_lines(_lines(text), name, columns)
    else:
        yield from objects.read_document(text, name, columns)


def _lines(text: IO[str]) -> Iterator[str]:
    """A line that is over the limit comes cut just past it, so that it never fills the memory."""
    first = True
    while line := text.readline(MAX_ROW_CHARACTERS + 1):
        yield line.lstrip("\ufeff") if first else line
        first = False
        while len(line) > MAX_ROW_CHARACTERS and not line.endswith("\n"):
            line = text.readline(MAX_ROW_CHARACTERS + 1)


def _whole(text: IO[str], name: str) -> str:
    if len(whole := text.read(4 * MAX_ROW_CHARACTERS + 1)) > 4 * MAX_ROW_CHARACTERS:
        raise UserError(f"{name} is over the limit of {4 * MAX_ROW_CHARACTERS:,} characters for one article.")
    return whole.lstrip("\ufeff")


def _starts_with_header(start: str, columns: Columns) -> bool:
    first = start[:500].partition("\n")[0]
    return not first.startswith(("{", "[")) and any(len(columns.among(first.split(s))) > 1 for s in tables.SEPARATORS)


def _is_line_by_line(start: str, suffix: str, columns: Columns) -> bool:
    first, _, rest = start.partition("\n")
    if first.startswith("[") or first.strip() == "{":
        return False
    try:
        one_article = "text" in columns.among(json.loads(first, strict=False))
    except (ValueError, RecursionError, TypeError):
        one_article = False
    return one_article or suffix in (".jsonl", ".ndjson") or rest.lstrip().startswith("{") or not start


def _plain_text(text: str, name: str) -> Row:
    headed = _HEADLINE.match(text)
    return Row(name, {"title": headed[1], "text": text[headed.end() :]} if headed else {"text": text})


def _fasttext(lines: Iterator[str], name: str) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        where, (label, _, text) = f"{name}, line {number}", line.strip().replace("\t", " ").partition(" ")
        if label.startswith(FASTTEXT_MARK) and FASTTEXT_MARK not in text and len(line) <= MAX_ROW_CHARACTERS:
            yield Row(where, {"label": label.removeprefix(FASTTEXT_MARK), "text": text})
        elif label:
            yield Row(where, fault=f"it does not start with one {FASTTEXT_MARK}, or is too long")


def _page(html: str, name: str) -> Row:
    from crawler.failures import FetchError
    from crawler.pages import read_article

    try:
        draft = read_article(html.encode(), "", "text/html; charset=utf-8")
    except FetchError as error:
        return Row(name, fault=error.reason[0].lower() + error.reason[1:])
    return Row(name, asdict(draft) | {"url": draft.canonical})
