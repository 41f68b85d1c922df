"""Colas and Brazdil: SVM, kNN and naive Bayes on one-against-one tasks, and their learning curves."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from classify.studies.duel import CLASSIFIERS, FOLDS, Duel, Setting
from classify.studies.findings import Figure, Findings, Panel, Table
from classify.studies.material import Material, Pair
from classify.studies.runner import Runner

CLOSEST = 3  # pairs for the curves and the settings, unless some are chosen
DOCUMENTS = (20, 50, 100, 200, 400, 800, 1200, 1800, 3600, 7200)
FEATURES = (10, 30, 100, 300, 1000, 3000, 10_000)

METHOD = (
    "Each task tells two classes apart, with up to {per_class:,} documents of each, by seeded, stratified 10-fold "
    "cross-validation (fewer folds for a class under ten documents). The SVM is linear and trained by SMO with C = 200 "
    "and tolerance 0.1; kNN weighs its 49 neighbours by similarity; both read ltc weights. Naive Bayes is multinomial "
    "on counts, smoothed by 0.1. Terms, idf and information gain come from the training folds only. F1 is the harmonic "
    "mean of mean precision and mean recall, averaged over the folds. Time is processor seconds a fold, for counting, "
    "weighting, training and testing; work that classifiers share is charged in full to each."
)


def study(runner: Runner, chosen: Sequence[Pair], per_class: int) -> Findings:
    pairs = runner.material.pairs(chosen)
    results = runner.map(cross_validate, [(pair, per_class) for pair in pairs])
    summary = [
        [
            name,
            float(np.mean([result["f1"][name] for result in results])),
            sum(result["f1"][name] == max(result["f1"].values()) for result in results),
            float(np.mean([result["seconds"][name] for result in results])),
        ]
        for name in CLASSIFIERS
    ]
    rows = [
        [*pair, *result["f1"].values(), *result["seconds"].values()]
        for pair, result in zip(pairs, results, strict=True)
    ]
    ordered = sorted(results, key=lambda result: sum(result["f1"].values()))
    places = list(range(1, len(pairs) + 1))
    return Findings(
        "SVM, kNN and naive Bayes, one class against one",
        METHOD.format(per_class=per_class),
        {"pairs": [{"classes": list(pair)} | result for pair, result in zip(pairs, results, strict=True)]},
        [
            Table(
                "summary", f"Over {len(pairs):,} tasks", ["Classifier", "Mean F1", "Best in", "Seconds a fold"], summary
            ),
            Table("pairs", "Each task", ["Class", "Against", *_columns()], rows),
        ],
        [Figure("pairs", "Each task, hardest first", "lines", _panels("", places, ordered, "Task"))],
    )


def curves(runner: Runner, chosen: Sequence[Pair], per_class: int) -> Findings:
    pairs = runner.material.pairs(chosen, CLOSEST)
    tasks: list[tuple[Pair, int, int | None, int | None]] = []
    for pair in pairs:
        material = runner.material.of_pair(pair, per_class)
        most = min(len(train) for train, _ in material.folds(FOLDS))
        tasks += [(pair, per_class, size, None) for size in (*(size for size in DOCUMENTS if size < 0.9 * most), most)]
        terms = material.counts.shape[1]
        tasks += [(pair, per_class, None, size) for size in (*(size for size in FEATURES if size < 0.9 * terms), terms)]
    points: dict[str, list[dict[str, Any]]] = {"documents": [], "features": []}
    for (pair, _, documents, features), result in zip(tasks, runner.map(cross_validate, tasks), strict=True):
        points["documents" if documents else "features"].append(
            {"classes": list(pair), "size": documents or features} | result
        )
    findings = Findings(
        "Learning curves of SVM, kNN and naive Bayes", METHOD.format(per_class=per_class), dict(points), []
    )
    for axis, label in (("documents", "Training documents"), ("features", "Features, by information gain")):
        title, panels = f"F1 and time against the number of {axis}", []
        for pair in pairs:
            curve = [point for point in points[axis] if point["classes"] == list(pair)]
            panels += _panels(" against ".join(pair), [point["size"] for point in curve], curve, label)
        rows = [[*p["classes"], p["size"], *p["f1"].values(), *p["seconds"].values()] for p in points[axis]]
        findings.tables.append(Table(axis, title, ["Class", "Against", axis.capitalize(), *_columns()], rows))
        findings.figures.append(Figure(axis, title, "lines" if axis == "documents" else "log-lines", panels))
    return findings


def cross_validate(
    material: Material, pair: Pair, per_class: int, documents: int | None = None, features: int | None = None
) -> dict[str, dict[str, float]]:
    material, results = material.of_pair(pair, per_class), []
    for train, test in material.folds(FOLDS):
        # A pair's rows are shuffled and in order of class, so an even stride is a stratified sample.
        sample = train[np.linspace(0, len(train) - 1, documents).astype(int)] if documents else train
        duel = Duel(material, sample, test, features)
        results.append([duel.run(Setting(name)) for name in CLASSIFIERS])
    f1, seconds = np.mean(results, axis=0).round(4).T.tolist()
    return {"f1": dict(zip(CLASSIFIERS, f1, strict=True)), "seconds": dict(zip(CLASSIFIERS, seconds, strict=True))}


def _columns() -> list[str]:
    return [f"{name} {figure}" for figure in ("F1", "seconds") for name in CLASSIFIERS]


def _panels(title: str, x: list[int], results: list[Any], x_label: str) -> list[Panel]:
    return [
        Panel(title, x, {name: [result[key][name] for result in results] for name in CLASSIFIERS}, x_label, y_label)
        for key, y_label in (("f1", "Macro F1"), ("seconds", "Seconds a fold"))
    ]
