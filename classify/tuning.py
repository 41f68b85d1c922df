"""Search for better parameters, one at a time, on the articles set aside for choosing."""

import time
from collections.abc import Callable, Collection

from classify.settings import Parameters
from classify.splits import Split
from classify.trials import Bench, sit_all

WORTH_A_CHANGE = 0.002

# Each parameter, the models that it bears on, and its values; the cheapest to try come first.
SEARCH: tuple[tuple[str, tuple[str, ...], tuple[object, ...]], ...] = (
    ("svm_words_c", ("svm-words",), (0.1, 0.3, 1, 3)),
    ("selection", ("nn", "svm"), ("chi-square", "information-gain", "mutual-information")),
    ("components", ("nn", "svm"), (100, 200, 300, 400)),
    ("svm_c", ("svm",), (0.001, 0.003, 0.01, 0.03)),
    ("nn_alpha", ("nn",), (0.1, 0.3, 1)),
    ("features", ("nn", "svm"), (4000, 8000, 16000)),
)


def tune(
    bench: Bench, split: Split, start: Parameters, fixed: Collection[str], seconds: float, tell: Callable[[str], None]
) -> Parameters:
    """No trial begins that is likely to end after the time is up."""
    deadline, longest = time.monotonic() + seconds, 0.0
    folds = [(fitted, held[split.choose[held]]) for fitted, held in split.folds]
    merits: dict[tuple[Parameters, tuple[str, ...]], float] = {}
    best = start
    for name, models, values in SEARCH:
        for value in () if name in fixed else (getattr(best, name), *values):
            candidate, began = best.model_copy(update={name: value}), time.monotonic()
            if began + longest > deadline:
                return best
            if (candidate, models) not in merits:
                tell(f"Tuning: trying {name} = {value}")
                trials = sit_all(bench, models, folds, candidate).values()
                merits[candidate, models] = sum(trial.merit(split.choose) for trial in trials) / len(models)
                longest = max(longest, time.monotonic() - began)
            if merits[candidate, models] > merits[best, models] + WORTH_A_CHANGE:
                best = candidate
    return best
