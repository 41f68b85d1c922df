"""`export`, in each of its formats."""

import csv
import json
from collections.abc import Callable, Iterable
from typing import Any, TextIO

from store.records import Article

FASTTEXT_MARK = "__label__"
FORMULA_MARKS = ("=", "+", "-", "@", "\t", "\r")

Rows = Iterable[tuple[Article, str]]


def json_lines(rows: Rows, out: TextIO) -> None:
    out.writelines(json.dumps(article.exported(text)) + "\n" for article, text in rows)


def spreadsheet(rows: Rows, out: TextIO) -> None:
    out.write("\ufeff")  # without it, Excel does not take the file for UTF-8
    writer = csv.writer(out)
    for number, (article, text) in enumerate(rows):
        row = article.exported(text)
        writer.writerows([*([row] if number == 0 else []), map(_cell, row.values())])


def fasttext(rows: Rows, out: TextIO) -> None:
    """Labelled articles only, as this is a format for training."""
    for article, text in rows:
        if article.label_from:
            words = f"{article.title} {text}".replace(FASTTEXT_MARK, "label ").split()
            out.write(f"{FASTTEXT_MARK}{article.sport} {' '.join(words)}\n")


FORMATS: dict[str, Callable[[Rows, TextIO], None]] = {"jsonl": json_lines, "csv": spreadsheet, "fasttext": fasttext}


def unescaped(value: Any) -> Any:
    """Undo the apostrophe that keeps a cell from being a formula."""
    return value[1:] if _looks_like_formula(value) and value.startswith("'") else value


def _cell(value: Any) -> Any:
    if isinstance(value, list):
        return json.dumps(value, ensure_ascii=False)
    return f"'{value}" if _looks_like_formula(value) else value


def _looks_like_formula(value: Any) -> bool:
    return isinstance(value, str) and value.lstrip("'").startswith(FORMULA_MARKS)
