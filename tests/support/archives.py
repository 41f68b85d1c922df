import io

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter


def records(pages, *, packed=True, encoding="identity"):
    """The bytes of a WARC response record for each (address, page)."""
    for url, content in pages:
        out, body = io.BytesIO(), content if isinstance(content, bytes) else content.encode()
        writer = WARCWriter(out, gzip=packed)
        fields = [("Content-Type", "text/html; charset=utf-8"), ("Content-Encoding", encoding)]
        headers = StatusAndHeaders("200 OK", fields, protocol="HTTP/1.1")
        writer.write_record(
            writer.create_warc_record(url, "response", io.BytesIO(body), len(body), http_headers=headers)
        )
        yield out.getvalue()
