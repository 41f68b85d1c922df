"""A served model: its terms and one or two matrices, in one `.npz` file with no pickle."""

import json
import os
import zipfile
import zlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from classify import words
from classify.errors import ClassifyError
from classify.terms import Terms
from classify.weighting import weigh
from classify.words import Floats, Integers, Passages

Layer = tuple[Floats, Floats]

FORMAT = 1
_DESCRIPTION = ("name", "classes", "language", "weighting", "vocabulary_weight", "sharpness")


@dataclass(kw_only=True)
class Model:
    name: str
    classes: list[str]
    language: str
    weighting: str
    vocabulary_weight: float = 1
    sharpness: float = 1
    terms: list[str]
    words: list[str]  # the words of its terms, and the stop words, which then need not be stemmed again
    word_columns: Integers
    idf: Floats
    inputs: Integers  # the terms that the first layer reads
    layers: list[Layer]

    @cached_property
    def counter(self) -> Terms:
        known = dict(zip(self.words, self.word_columns.tolist(), strict=True))
        return Terms(words.stemmer(self.language), known, self.terms)

    def features(self, passages: Passages) -> sparse.csr_array:
        return weigh(self.counter.count(passages), self.weighting, self.idf)

    def margins(self, features: sparse.csr_array) -> Floats:
        """A score for each class; the right class of a typical training article leads the others by 2."""
        (matrix, offset), *deeper = self.layers
        scores: Floats = features[:, self.inputs] @ matrix + offset
        for matrix, offset in deeper:
            scores = np.maximum(scores, 0) @ matrix + offset
        return scores

    def influence(self, features: sparse.csr_array, column: int) -> Floats:
        """What each term of one text adds to a class's lead over the others: its weight times the gradient."""
        row = features[:, self.inputs].toarray()[0]
        lead = np.eye(len(self.classes))[column] - 1 / len(self.classes)
        (matrix, offset), *deeper = self.layers
        for upper, _ in deeper:
            lead = (upper @ lead) * (row @ matrix + offset > 0)
        influence = np.zeros(len(self.terms))
        influence[self.inputs] = row * (matrix @ lead)
        return influence

    def save(self, path: Path) -> None:
        """By rename, so that a reader finds the whole file or none."""
        description = {"format": FORMAT} | {name: getattr(self, name) for name in _DESCRIPTION}
        texts = {"description": json.dumps(description), "terms": "\n".join(self.terms), "words": "\n".join(self.words)}
        arrays: dict[str, Any] = {name: np.frombuffer(text.encode(), np.uint8) for name, text in texts.items()}
        arrays |= {"word_columns": self.word_columns, "idf": self.idf, "inputs": self.inputs}
        for depth, (matrix, offset) in enumerate(self.layers):
            arrays |= {f"matrix{depth}": matrix, f"offset{depth}": offset}
        partial = path.with_suffix(".partial")
        with partial.open("wb") as file:
            np.savez(file, allow_pickle=False, **arrays)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)

    @classmethod
    def load(cls, path: Path) -> "Model":
        try:
            with path.open("rb") as opened, np.load(opened) as file:
                description = json.loads(file["description"].tobytes())
                depths = range(sum(name.startswith("matrix") for name in file.files))
                return cls(
                    **{name: description[name] for name in _DESCRIPTION},
                    terms=file["terms"].tobytes().decode().split("\n"),
                    words=file["words"].tobytes().decode().split("\n"),
                    word_columns=file["word_columns"],
                    idf=file["idf"],
                    inputs=file["inputs"],
                    layers=[(file[f"matrix{depth}"], file[f"offset{depth}"]) for depth in depths],
                )
        except FileNotFoundError:
            raise ClassifyError(f"The model file {path.name} is missing") from None
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile, zlib.error):
            raise ClassifyError(f"The model file {path.name} is damaged") from None
