"""What a study found, before it is written out."""

from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(slots=True)
class Table:
    name: str
    title: str
    header: list[str]
    rows: list[list[Any]]


@dataclass(slots=True)
class Panel:
    title: str
    x: list[Any]
    series: dict[str, list[float]]
    x_label: str
    y_label: str


@dataclass(slots=True)
class Figure:
    name: str
    title: str
    kind: Literal["bars", "lines", "log-lines"]
    panels: list[Panel]


@dataclass(slots=True)
class Findings:
    title: str
    method: str
    data: dict[str, Any]
    tables: list[Table]  # the first is printed
    figures: list[Figure] = field(default_factory=list)
    advice: str = ""
