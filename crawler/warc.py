"""Articles from a web archive, by the crawler's own extraction."""

import gzip
import io
import re
import zlib
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import redirect_stderr, suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import IO, Any, cast

from urllib3 import HTTPResponse
from urllib3.exceptions import DecodeError
from warcio.archiveiterator import WARCIterator
from warcio.exceptions import ArchiveLoadFailed

from crawler import addresses, dates
from crawler.failures import FetchError
from crawler.pages import read_article
from crawler.pool import Pool
from store.records import Draft

CHUNK = 100
_GZIP, _PLAIN = b"\x1f\x8b\x08", b"WARC/1."
_HEADER = re.compile(rb"WARC/(?:.+\r\n)*?Content-Length: *(\d{1,12})\r\n(?:.+\r\n)*?\r\n", re.IGNORECASE)


@dataclass(slots=True)
class Capture:
    draft: Draft
    captured: datetime | None


@dataclass(slots=True)
class Chunk:
    offset: int  # reading can resume here
    captures: list[Capture] = field(default_factory=list)
    refused: int = 0
    damaged: int = 0


@dataclass(slots=True)
class _Page:
    end: int
    url: str = ""  # none for a damaged record
    content: bytes = b""
    content_type: str = ""
    captured: datetime | None = None


def is_archive(path: Path) -> bool:
    with path.open("rb") as file:
        opening = file.read(2**20)
    return opening.startswith(_GZIP) or _PLAIN in opening


def read(path: Path, offset: int, max_bytes: int, pool: Pool) -> Iterator[Chunk]:
    """In the file's order, with a few pages for each process in flight."""
    pending: deque[tuple[_Page, Future[Draft] | None]] = deque()
    chunk, pages = Chunk(offset), _pages(path, offset, max_bytes)
    while (page := next(pages, None)) or pending:
        if page:
            is_whole = page.url and len(page.content) <= max_bytes
            pending.append(
                (page, pool.submit(read_article, page.content, page.url, page.content_type) if is_whole else None)
            )
            if len(pending) < 16 * pool.size:
                continue
        page, reading = pending.popleft()
        chunk.offset, chunk.damaged = page.end, chunk.damaged + (not page.url)
        try:
            chunk.captures += [Capture(reading.result(), page.captured)] if reading else []
            chunk.refused += bool(page.url and not reading)
        except FetchError:
            chunk.refused += 1
        if len(chunk.captures) + chunk.refused >= CHUNK:
            yield chunk
            chunk = Chunk(chunk.offset)
    yield chunk


def _pages(path: Path, offset: int, max_bytes: int) -> Iterator[_Page]:
    """After a damaged record, reading goes on from the next thing that looks like the start of one."""
    with _opened(path) as file:
        marker, in_damage = _GZIP if file.read(3) == _GZIP else _PLAIN, False
        start: int | None = offset
        while start is not None:
            file.seek(start)
            records = WARCIterator(file)
            try:
                while record := _quietly(records):
                    page = _page(record, max_bytes)
                    with redirect_stderr(io.StringIO()):  # where warcio writes of damage
                        end = records.get_record_offset() + records.get_record_length()
                    if record.raw_stream.limit or records.err_count:
                        raise EOFError
                    start, in_damage = records.offset if marker == _PLAIN else end, False
                    if page:
                        page.end = start
                        yield page
                if _find(file, marker, start) is None:
                    return
            except (ArchiveLoadFailed, EOFError, zlib.error, gzip.BadGzipFile, ValueError, AttributeError):
                pass
            if not in_damage:
                yield _Page(start)
            start, in_damage = _find(file, marker, start + 1), True


def _quietly(records: WARCIterator) -> Any:
    with redirect_stderr(io.StringIO()):
        return next(records, None)


def _page(record: Any, max_bytes: int) -> _Page | None:
    http, url = record.http_headers, addresses.web_address(record.rec_headers.get_header("WARC-Target-URI"))
    if record.rec_type != "response" or not (http and url) or http.get_statuscode() != "200":
        return None
    if "html" not in (content_type := http.get_header("Content-Type", "text/html")).lower():
        return None
    encoding = {"Content-Encoding": http.get_header("Content-Encoding", "")}
    if is_left_to_urllib3 := encoding["Content-Encoding"].lower() in ("br", "zstd"):  # warcio reads only the gzips
        http.remove_header("Content-Encoding")
    with redirect_stderr(io.StringIO()):
        content = record.content_stream().read(max_bytes + 1)
    if is_left_to_urllib3:
        with suppress(DecodeError):  # an archiver may have unpacked it and left the header
            content = HTTPResponse(io.BytesIO(content), encoding, preload_content=False).read(max_bytes + 1)
    return _Page(0, url, content, content_type, dates.parse(record.rec_headers.get_header("WARC-Date")))


def _opened(path: Path) -> IO[bytes]:
    """Archives compress record by record, which allows seeking. One compressed whole is read through gzip."""
    with path.open("rb") as file, suppress(zlib.error):
        first_member = zlib.decompressobj(wbits=31).decompress(file.read(2**20), 2**24)
        header = _HEADER.match(first_member)
        if header and first_member[header.end() + int(header[1]) :].strip():
            return cast("IO[bytes]", gzip.GzipFile(path))
    return path.open("rb")


def _find(file: IO[bytes], marker: bytes, start: int) -> int | None:
    try:
        file.seek(start)
        tail = b""
        while block := file.read(2**16):
            if (found := (tail + block).find(marker)) >= 0:
                return start - len(tail) + found
            start, tail = start + len(block), block[1 - len(marker) :]
    except (EOFError, zlib.error, gzip.BadGzipFile):
        pass
    return None
