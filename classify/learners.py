"""The five models. A new one is one entry in this table."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.naive_bayes import MultinomialNB
from sklearn.neural_network import MLPClassifier
from sklearn.svm import LinearSVC

from classify.model import Layer
from classify.neighbours import Neighbours
from classify.settings import Parameters

HIDDEN_UNITS = 128
NETWORK_STEPS = 600
BATCH = 200
DENSE_SVM_ARTICLES = 3500  # liblinear copies dense rows at seven times their size, and gains little from more

warnings.filterwarnings("ignore", category=ConvergenceWarning)  # iterations are capped on purpose


@dataclass(frozen=True, slots=True)
class Learner:
    reads: Literal["reduced", "weights", "counts"]
    build: Callable[[Parameters, int], Any]  # an estimator, for this many rows
    layers: Callable[[Any], list[Layer]] | None = None  # the fitted estimator as matrices, if it can be served
    most_articles: int = 10**9


def _svm(c: float) -> LinearSVC:
    return LinearSVC(C=c, dual=True, tol=0.05, random_state=0)


def _network(parameters: Parameters, rows: int) -> MLPClassifier:
    epochs = int(np.clip(NETWORK_STEPS * BATCH // rows, 10, 150))
    return MLPClassifier(
        (HIDDEN_UNITS,), alpha=parameters.nn_alpha, learning_rate_init=0.003, max_iter=epochs, random_state=0
    )


def _svm_layers(svm: LinearSVC) -> list[Layer]:
    return [(svm.coef_.T, svm.intercept_)]


def _network_layers(network: MLPClassifier) -> list[Layer]:
    return list(zip(network.coefs_, network.intercepts_, strict=True))


LEARNERS = {
    "nn": Learner("reduced", _network, _network_layers),
    "svm": Learner("reduced", lambda parameters, _: _svm(parameters.svm_c), _svm_layers, DENSE_SVM_ARTICLES),
    "svm-words": Learner("weights", lambda parameters, _: _svm(parameters.svm_words_c), _svm_layers),
    "knn": Learner("weights", lambda parameters, _: Neighbours(parameters.knn_k)),
    "nb": Learner("counts", lambda *_: MultinomialNB(alpha=0.1)),
}
SERVABLE = [name for name, learner in LEARNERS.items() if learner.layers]
