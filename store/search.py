"""The full-text index, and the queries that people type into it."""

import re
import unicodedata

from store.database import Database

MAX_TERMS = 24

# SQLite's tokenizer strips accents but leaves these letters. Removing a text from the index needs the very words
# that were put in, so a change to this table needs a migration that rebuilds the index.
UNACCENTED = {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "ß": "ss", "æ": "ae", "œ": "oe", "ı": "i", "ħ": "h"}
_SPELLINGS = UNACCENTED | {letter.upper(): plain for letter, plain in UNACCENTED.items() if letter not in "ßı"}
_TERM = re.compile(r'(-?)(?:"([^"]*)"|(\S+))')
_ACCENT = re.compile("[\u0300-\u036f]")
WORD = re.compile(r"[^\W_]+")


def index(db: Database, article: int, title: str, text: str, tags: list[str], *, remove: bool = False) -> None:
    """FTS5 flushes its buffer whenever another table's write opens a savepoint, so these go together at the end."""
    db.run_last(
        "insert into search (search, rowid, title, text, tags) values (?, ?, ?, ?, ?)",
        ["delete" if remove else None, article, *map(_respell, (title, text, ", ".join(tags)))],
    )


def fold(text: str) -> str:
    """The text as the index sees it: lower case and without accents."""
    return text.lower() if text.isascii() else _ACCENT.sub("", unicodedata.normalize("NFD", _respell(text).lower()))


def words(text: str) -> list[str]:
    return WORD.findall(fold(text))


def terms(query: str) -> tuple[list[str], list[str]]:
    """The phrases that must appear, and those (typed with a leading minus) that must not."""
    found = [(minus, " ".join(words(quoted or bare))) for minus, quoted, bare in _TERM.findall(query)[:MAX_TERMS]]
    return [term for minus, term in found if term and not minus], [term for minus, term in found if term and minus]


def expression(query: str) -> str:
    """An FTS5 expression in which all that was typed is words, never syntax."""
    wanted, unwanted = terms(query)
    required = " AND ".join(f'"{term}"' for term in wanted) or '""'
    return f"({required})" + "".join(f' NOT "{term}"' for term in unwanted)


def _respell(text: str) -> str:
    if not text.isascii():
        for letter, plain in _SPELLINGS.items():
            text = text.replace(letter, plain)
    return text
