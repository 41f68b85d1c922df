"""Sripriya and Samundeeswari: a neural network against an SVM, after PCA and ICA."""

from dataclasses import asdict
from typing import Any

import numpy as np
from scipy import sparse

from classify import reduction, scoring, selection, weighting
from classify.fitting import PCA_ROWS
from classify.learners import LEARNERS
from classify.settings import Parameters
from classify.studies.findings import Figure, Findings, Panel, Table
from classify.studies.material import Material
from classify.studies.runner import Runner

FOLDS = 5
THEIR_TF_IDF = "rtn"
MODELS = {"nn": "NN", "svm": "SVM"}
METHODS: dict[reduction.Method, str] = {"pca": "PCA", "whitened": "whitened PCA", "ica": "PCA then ICA"}
COMPONENTS = (300, 400)
SELECTED = (300, 1000)
THEIRS = "PCA then ICA, 300"

METHOD = (
    "Each term's count is divided by its document's size and multiplied by log(N / df), as in the paper. PCA is "
    f"fitted on up to {PCA_ROWS:,} documents and the {Parameters().features:,} terms with the highest chi-square, and "
    "a small corpus gets fewer components than are asked for. Every representation is multiplied by one number so "
    "that its rows have the same typical length, and is given to the service's network and linear SVM. The selection "
    "measures are compared with no reduction. Answers are pooled over seeded, stratified {folds}-fold "
    "cross-validation, and all that is fitted sees the training folds only."
)


def study(runner: Runner) -> Findings:
    material = runner.material
    folds = material.folds(FOLDS)
    reductions = {"no reduction": (None, 0, "chi-square", 0)} | {
        f"{name}, {size}": (method, size, "chi-square", Parameters().features)
        for method, name in METHODS.items()
        for size in COMPONENTS
    }
    selections = {
        f"{measure}, {size} terms": (None, 0, measure, size) for measure in selection.MEASURES for size in SELECTED
    }
    variants = reductions | selections
    results = iter(
        runner.map(answer_fold, [(fold, *variant) for variant in variants.values() for fold in range(len(folds))])
    )
    truth = np.concatenate([material.labels[test] for _, test in folds])
    scores, sizes = {}, {}
    for variant in variants:
        pooled = [next(results) for _ in folds]
        sizes[variant] = min(fold["inputs"] for fold in pooled)
        scores[variant] = {
            model: scoring.score(truth, np.concatenate([fold[model] for fold in pooled]), material.classes)
            for model in MODELS
        }

    def summary(name: str, title: str, among: dict[str, Any]) -> tuple[Table, Figure]:
        rows = [[variant, sizes[variant], *(scores[variant][model].f1 for model in MODELS)] for variant in among]
        series = {label: [scores[variant][model].f1 for variant in among] for model, label in MODELS.items()}
        panel = Panel("", list(among), series, "", "Macro F1")
        return Table(name, title, ["Features", "Inputs", *MODELS.values()], rows), Figure(name, title, "bars", [panel])

    by_reduction = summary("reductions", "Macro F1 by reduction", reductions)
    by_selection = summary("selections", "Macro F1 by selection measure", selections)
    title = f"F-measure of NN and SVM, after PCA then ICA with {sizes[THEIRS]} components"
    series = {
        label: [scores[THEIRS][model].sports[name].f1 for name in material.classes] for model, label in MODELS.items()
    }
    details = [_per_class(f"detail-{number}", variant, scores[variant]) for number, variant in enumerate(variants, 1)]
    return Findings(
        "Neural network against SVM, with PCA and ICA",
        METHOD.replace("{folds}", str(len(folds))),
        {
            "variants": {
                name: {"inputs": sizes[name]} | {m: asdict(s) for m, s in scores[name].items()} for name in variants
            }
        },
        [_per_class("nn-against-svm", title, scores[THEIRS]), by_reduction[0], by_selection[0], *details],
        [
            Figure("nn-against-svm", title, "bars", [Panel("", material.classes, series, "", "F-measure")]),
            by_reduction[1],
            by_selection[1],
        ],
    )


def answer_fold(
    material: Material, fold: int, method: Any, components: int, measure: Any, terms: int
) -> dict[str, Any]:
    train, test = material.folds(FOLDS)[fold]
    counts, labels = material.counts[train], material.labels[train]
    idf, frequencies = weighting.inverse_frequencies(counts), weighting.document_frequencies(counts)
    kept = np.flatnonzero(frequencies >= (2 if (frequencies >= 2).sum() > 100 else 1))
    if terms:
        kept = np.sort(kept[selection.ranked(counts[:, kept], labels, measure)[:terms]])
    known = sparse.diags_array((frequencies > 0).astype(np.float32), format="csr")
    rows, held = (weighting.weigh(part @ known, THEIR_TF_IDF, idf)[:, kept] for part in (counts, material.counts[test]))
    if method:
        sample = np.random.default_rng(material.seed).permutation(len(train))[:PCA_ROWS]
        projection = reduction.project(rows[sample], components, method)
        rows, held = projection(rows), projection(held)
    scale = np.float32(np.sqrt(Parameters().components / max((rows * rows).sum() / len(train), 1e-12)))
    fitted = {model: LEARNERS[model].build(Parameters(), len(train)).fit(rows * scale, labels) for model in MODELS}
    return {"inputs": rows.shape[1]} | {model: fit.predict(held * scale).tolist() for model, fit in fitted.items()}


def _per_class(name: str, title: str, scores: dict[str, scoring.Score]) -> Table:
    header = [
        "Class",
        "Count",
        *(f"{label} {figure}" for label in MODELS.values() for figure in ("precision", "recall", "F")),
    ]
    rows: list[list[Any]] = [
        [
            sport,
            each.count,
            *(getattr(s.sports[sport], figure) for s in scores.values() for figure in ("precision", "recall", "f1")),
        ]
        for sport, each in scores["svm"].sports.items()
    ]
    means = [float(np.mean([row[column] for row in rows])) for column in range(2, len(header))]
    return Table(name, title, header, [*rows, ["Mean", scores["svm"].count, *means]])
