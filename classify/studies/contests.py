"""Colas and Brazdil's search for settings, ranked by victory points."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
from scipy import stats

from classify.studies import pairs
from classify.studies.duel import FOLDS, KERNELS, Duel, Setting
from classify.studies.findings import Figure, Findings, Panel, Table
from classify.studies.material import Material, Pair
from classify.studies.runner import Runner
from classify.words import Floats

SCHEMES = ["".join(letters) for letters in product("lnab", "tn", "cn")]

# Each contest's title, classifier, the setting that it varies, and its values. A tie goes to the earlier value.
CONTESTS: dict[str, tuple[str, str, str, Sequence[Any]]] = {
    "k": ("Neighbours of kNN", "knn", "k", (1, 3, 5, 9, 15, 25, 35, 49, 75, 99)),
    "knn-weighting": ("Weighting for kNN", "knn", "weighting", [f"{a}.{b}" for a, b in product(SCHEMES, SCHEMES)]),
    "svm-weighting": ("Weighting for the SVM", "svm", "weighting", [f"{s}.{s}" for s in SCHEMES if s.endswith("c")]),
    "c": ("C of the SVM", "svm", "c", (0.1, 0.3, 1, 3, 10, 200, 1000)),
    "tolerance": ("Tolerance of the SVM", "svm", "tolerance", (1, 0.5, 0.1, 0.01, 0.001)),
    "kernel": ("Kernel of the SVM", "svm", "kernel", tuple(KERNELS)),
}

METHOD = (
    " One setting is varied at a time. A value earns a victory point for each other value that it beats in a paired "
    "t-test at 95% over the folds of all the tasks, and a tie in points goes to the higher mean. The classifiers then "
    "meet with their best settings, on the same folds, so that last comparison flatters the SVM and kNN a little."
)


@dataclass(slots=True)
class Standing:
    value: Any
    points: int
    f1: float
    seconds: float


def study(runner: Runner, chosen: Sequence[Pair], per_class: int) -> Findings:
    material = runner.material
    tasks = material.pairs(chosen, pairs.CLOSEST)
    folds = [
        (pair, per_class, fold) for pair in tasks for fold in range(len(material.of_pair(pair, per_class).folds(FOLDS)))
    ]
    results = runner.map(try_all, folds)
    rankings = {name: rank(CONTESTS[name][3], np.array([fold[name] for fold in results])) for name in CONTESTS}
    best = {name: ranking[0].value for name, ranking in rankings.items()}
    finalists = [
        {"classifier": "svm", "weighting": best["svm-weighting"], "c": best["c"]},
        {"classifier": "knn", "weighting": best["knn-weighting"], "k": best["k"]},
        {"classifier": "nb"},
    ]
    final = runner.map(try_these, [(*fold, finalists) for fold in folds])
    rankings = {"classifier": rank([each["classifier"] for each in finalists], np.array(final))} | rankings
    titles = {"classifier": "The classifiers, each at its best"} | {
        name: contest[0] for name, contest in CONTESTS.items()
    }
    advice = _advice(rankings["classifier"][0].value, best)
    return Findings(
        "Settings of kNN and the SVM",
        pairs.METHOD.format(per_class=per_class)
        + METHOD
        + f" The tasks: {'; '.join(' against '.join(t) for t in tasks)}.",
        {"rankings": {name: [_row(s) for s in ranking] for name, ranking in rankings.items()}, "recommended": advice},
        [
            Table(
                name,
                titles[name],
                ["Value", "Victory points", "Mean F1", "Seconds a fold"],
                [[str(s.value), s.points, s.f1, s.seconds] for s in ranking],
            )
            for name, ranking in rankings.items()
        ],
        [Figure(name, titles[name], "log-lines", _panels(name, rankings[name])) for name in ("k", "c", "tolerance")],
        advice,
    )


def rank(values: Sequence[Any], results: Floats) -> list[Standing]:
    """`results` is folds by values by (F1, seconds)."""
    points, (f1, seconds) = victory_points(results[:, :, 0].T), results.mean(axis=0).round(4).T.tolist()
    return sorted(map(Standing, values, points, f1, seconds), key=lambda standing: (-standing.points, -standing.f1))


def victory_points(scores: Floats) -> list[int]:
    """For each row of paired scores, how many other rows it beats at 95%, two-sided."""
    with warnings.catch_warnings(action="ignore"):  # equal rows have no variance, and beat nobody
        tests = stats.ttest_1samp(scores[:, None] - scores[None], 0, axis=2)
    points: list[int] = ((tests.pvalue < 0.05) & (tests.statistic > 0)).sum(axis=1).tolist()
    return points


def try_all(material: Material, pair: Pair, per_class: int, fold: int) -> dict[str, list[tuple[float, float]]]:
    duel = _duel(material, pair, per_class, fold)
    return {
        name: [duel.run(replace(Setting(classifier), **{field: value})) for value in values]
        for name, (_, classifier, field, values) in CONTESTS.items()
    }


def try_these(
    material: Material, pair: Pair, per_class: int, fold: int, settings: list[Any]
) -> list[tuple[float, float]]:
    duel = _duel(material, pair, per_class, fold)
    return [duel.run(Setting(**setting)) for setting in settings]


def _duel(material: Material, pair: Pair, per_class: int, fold: int) -> Duel:
    material = material.of_pair(pair, per_class)
    return Duel(material, *material.folds(FOLDS)[fold])


def _row(standing: Standing) -> dict[str, Any]:
    return {"value": standing.value, "points": standing.points, "f1": standing.f1, "seconds": standing.seconds}


def _panels(name: str, ranking: list[Standing]) -> list[Panel]:
    ordered, classifier = sorted(ranking, key=lambda standing: standing.value), CONTESTS[name][1]
    values = [standing.value for standing in ordered]
    return [
        Panel("", values, {classifier: [getattr(standing, figure) for standing in ordered]}, name, label)
        for figure, label in (("f1", "Macro F1"), ("seconds", "Seconds a fold"))
    ]


def _advice(winner: str, best: dict[str, Any]) -> str:
    lines = [f"# The best classifier for this corpus is {winner}. kNN does best with {best['knn-weighting']}."]
    if winner != "svm":
        lines.append("# It is a baseline, which cannot be served, so these lines set up the SVM as well as it goes.")
    values = {
        "serve": '"svm-words"',
        "weighting": f'"{best["svm-weighting"]}"',
        "svm_words_c": best["c"],
        "knn_k": best["k"],
    }
    return "\n".join([*lines, "[classify]", *(f"{name} = {value}" for name, value in values.items())])
