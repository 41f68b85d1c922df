"""The words of each sport, read from the TOML files beside this one or from the user's own."""

import tomllib
from dataclasses import dataclass, field
from importlib.resources import files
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


def bundled() -> dict[str, Subject]:
    found = sorted((file for file in files(__name__).iterdir() if file.name.endswith(".toml")), key=str)
    return {subject.id: subject for file in found for subject in parse(file.read_text(encoding="utf-8"))}


def parse(text: str) -> list[Subject]:
    try:
        return [_subject(subject_id, table) for subject_id, table in tomllib.loads(text).items()]
    except (ValueError, TypeError) as error:
        raise ClassifyError(str(error)) from None


def _subject(subject_id: str, table: Any) -> Subject:
    if not isinstance(table, dict):
        raise TypeError(f"{subject_id} stands outside any [sport] table")
    table = {key.lower(): value for key, value in table.items()}
    if unknown := table.keys() - {*WEIGHTS, "name", "under", "aliases", "iptc"}:
        raise ValueError(f"[{subject_id}] has {min(unknown)}, which is none of {', '.join(WEIGHTS)}")
    subject = Subject(subject_id, **{key: value for key, value in table.items() if key not in WEIGHTS})
    for tier, weight in WEIGHTS.items():
        listed = table.get(tier, "")
        terms = (listed if isinstance(listed, str) else ",".join(listed)).replace("\n", ",").split(",")
        subject.terms |= dict.fromkeys(filter(None, map(str.strip, terms)), weight)
    return subject
