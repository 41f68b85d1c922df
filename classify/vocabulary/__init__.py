"""The words of each sport, read from the TOML files beside this one and from the user's own."""

import tomllib
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from typing import Any

from classify.errors import ClassifyError

WEIGHTS = {"decisive": 1.0, "strong": 0.45, "weak": 0.12}


@dataclass(slots=True)
class Subject:
    """A sport, or a subject of general news. With `under`, it counts as that class unless it is one itself."""

    id: str
    name: str = ""
    under: str | None = None
    aliases: list[str] = field(default_factory=list)
    iptc: int | None = None
    terms: dict[str, float] = field(default_factory=dict)


def load(own_file: Path | None = None) -> dict[str, Subject]:
    """The bundled subjects, extended by the user's file if there is one."""
    subjects: dict[str, Subject] = {}
    for file in sorted(files(__name__).iterdir(), key=lambda file: file.name):
        if file.name.endswith(".toml"):
            _extend(subjects, tomllib.loads(file.read_text(encoding="utf-8")))
    if own_file and own_file.exists():
        try:
            _extend(subjects, tomllib.loads(own_file.read_text(encoding="utf-8-sig")))
        except (ValueError, TypeError) as error:
            raise ClassifyError(f"{own_file} is not a vocabulary: {error}; mend or remove it.") from None
    return subjects


def _extend(subjects: dict[str, Subject], tables: dict[str, Any]) -> None:
    for subject_id, table in tables.items():
        if not isinstance(table, dict):
            raise TypeError(f"{subject_id} stands outside any [sport] table")
        if unknown := table.keys() - {*WEIGHTS, "name", "under", "aliases", "iptc"}:
            raise ValueError(f"[{subject_id}] has {min(unknown)}, which is none of {', '.join(WEIGHTS)}")
        facts = {key: value for key, value in table.items() if key not in WEIGHTS}
        subject = subjects.setdefault(subject_id, Subject(subject_id, **facts))
        for tier, weight in WEIGHTS.items():
            listed = table.get(tier, "")
            terms = (listed if isinstance(listed, str) else ",".join(listed)).replace("\n", ",").split(",")
            subject.terms |= dict.fromkeys(filter(None, map(str.strip, terms)), weight)
