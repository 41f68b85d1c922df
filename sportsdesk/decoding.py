"""The bytes of a user's file become text."""


def encoding_of(opening: bytes) -> str:
    """`opening` ends at a line's end or the file's. Plain ASCII is taken for the start of UTF-8."""
    if opening.isascii():
        return "utf-8"
    from turbohtml.detect import detect  # every command reads the settings, and few need this

    return detect(opening).encoding or "utf-8"


def decode(content: bytes) -> str:
    return content.decode(encoding_of(content), "replace").lstrip("\ufeff")
