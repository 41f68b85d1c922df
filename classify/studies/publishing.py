"""Write a study's findings: JSON, tables as CSV and Markdown, figures, and one self-contained HTML report."""

import base64
import csv
import json
import re
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
from tabulate import tabulate

from classify.studies import drawing
from classify.studies.findings import Findings


def as_json(findings: Findings, corpus: str) -> str:
    return json.dumps({"title": findings.title, "corpus": corpus, "method": findings.method} | findings.data)


def cell(value: Any) -> str:
    return f"{value:.3f}" if isinstance(value, float) else str(value)


def write(findings: Findings, corpus: str, folder: Path) -> Path:
    """Return the report's path."""
    (folder / "results.json").write_text(as_json(findings, corpus), encoding="utf-8")
    for table in findings.tables:
        with (folder / f"{table.name}.csv").open("w", encoding="utf-8-sig", newline="") as file:
            csv.writer(file).writerows([table.header, *([_no_formula(value) for value in row] for row in table.rows)])
        rows = [[_no_markup(cell(value)) for value in row] for row in table.rows]
        markdown = tabulate(rows, table.header, "github", disable_numparse=True)
        (folder / f"{table.name}.md").write_text(
            f"{table.title}. {_no_markup(corpus)}.\n\n{markdown}\n", encoding="utf-8"
        )
    for figure in findings.figures:
        drawing.save(figure, folder)
    pictures = {f.name: base64.b64encode((folder / f"{f.name}.svg").read_bytes()).decode() for f in findings.figures}
    template = jinja2.Template(files(__package__).joinpath("report.html").read_text(encoding="utf-8"), autoescape=True)
    report = folder / "report.html"
    report.write_text(template.render(findings=findings, corpus=corpus, pictures=pictures, cell=cell), encoding="utf-8")
    (folder / "about.txt").write_text(f"{findings.title}\n{corpus}", encoding="utf-8")  # for a list of the reports
    return report


def _no_formula(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and value.startswith(("=", "+", "-", "@")) else value


def _no_markup(text: str) -> str:
    return re.sub(r"([\\`*|<\[])", r"\\\1", text)
