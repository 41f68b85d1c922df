from collections.abc import Iterable
from typing import Literal

from pydantic import BaseModel, Field, PositiveFloat, PositiveInt, field_validator

Selection = Literal["chi-square", "information-gain", "mutual-information"]
Language = Literal[
    "arabic", "danish", "dutch", "english", "finnish", "french", "german", "hungarian", "italian", "norwegian",
    "portuguese", "romanian", "russian", "spanish", "swedish",
]  # fmt: skip

WEIGHTING = r"^[nlbar][nt][nc]\.[nlbar][nt][nc]$"
ENOUGH_TO_SPARE = 600  # labels from which some can be set aside for choosing alone, as tuning needs


class Parameters(BaseModel, frozen=True):
    """What one fit depends on."""

    weighting: str = "ltc.ltc"
    knn_k: int = 49
    selection: Selection = "chi-square"
    features: int = 8000
    components: int = 300
    svm_c: float = 0.003
    svm_words_c: float = 0.3
    nn_alpha: float = 0.3


class ClassifySettings(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    serve: Literal["best", "svm", "nn", "svm-words"] = "best"
    language: Language = "english"
    unsure_below: float = Field(default=0.8, ge=0, le=1)
    retrain_hours: float = Field(default=6, gt=0)
    tune_days: float = Field(default=7, ge=0)
    tune_minutes: float = Field(default=5, gt=0)
    max_labels: int = Field(default=10_000, ge=100)
    weighting: str = Field(default=Parameters().weighting, pattern=WEIGHTING)
    knn_k: PositiveInt = Parameters().knn_k
    selection: Selection | Literal["auto"] = "auto"
    components: PositiveInt | Literal["auto"] = "auto"
    svm_c: PositiveFloat | Literal["auto"] = "auto"
    svm_words_c: PositiveFloat | Literal["auto"] = "auto"

    @field_validator("serve", "language", "weighting", "selection", mode="before")
    @classmethod
    def _in_any_case(cls, value: object) -> object:
        return value.strip().lower() if isinstance(value, str) else value

    def labels_per_class(self, counts: Iterable[int]) -> int:
        """The most that a class may bring: small classes bring all, and the large share what is left of max_labels."""
        left, ascending = self.max_labels, sorted(counts)
        for place, count in enumerate(ascending):
            if count > (share := left // (len(ascending) - place)):
                return max(share, 5)
            left -= count
        return self.max_labels

    def fixed_parameters(self) -> dict[str, object]:
        """The parameters that the user has set, which tuning leaves alone."""
        return {name: value for name, value in self if name in Parameters.model_fields and value != "auto"}
