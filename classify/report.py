"""What a retrain found, in the form in which it is stored and shown."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from pydantic import TypeAdapter

from classify.scoring import Score

Map = list[tuple[int, str, float, float]]  # article, label, and its place in the reduced space

TITLES = {
    "nn": "Neural network on PCA and ICA",
    "svm": "SVM on PCA and ICA",
    "svm-words": "SVM on all words",
    "knn": "Nearest neighbours (baseline)",
    "nb": "Naive Bayes (baseline)",
}


@dataclass(slots=True, kw_only=True)
class ModelScore(Score):
    confusion: dict[str, dict[str, int]]  # label, answer, count
    f1_without_vocabulary: float | None = None
    f1_on_headlines: float | None = None


@dataclass(slots=True, kw_only=True)
class Report:
    labels: dict[str, int]
    too_few_labels: dict[str, int]  # classes known by their vocabulary alone
    split: str
    models: dict[str, ModelScore]
    chosen: str
    chosen_because: str
    other_publishers: Score | None
    parameters: dict[str, str | int | float]
    vocabulary_weight: float
    map: Map

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Report":
        return _adapter().validate_python(stored)

    @property
    def corpus(self) -> str:
        reported = self.models[self.chosen].count
        return (
            f"{sum(self.labels.values()):,} labelled articles in {len(self.labels)} classes; {self.split}. "
            f"The F-measures rest on {reported:,} held-out articles."
        )


@cache
def _adapter() -> TypeAdapter[Report]:
    return TypeAdapter(Report)
