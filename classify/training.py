"""One retrain: fit and score all five models, choose one, gate it, and refit it on everything."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from classify import reduction, scoring, splits, tuning
from classify.corpus import Corpus
from classify.errors import ClassifyError
from classify.fitting import Fit
from classify.learners import LEARNERS, SERVABLE
from classify.lexicon import Lexicon
from classify.model import Model
from classify.report import Map, ModelScore, Report
from classify.settings import ENOUGH_TO_SPARE, ClassifySettings, Parameters
from classify.sorter import Sorter
from classify.trials import Bench, Trial, sit_all
from classify.words import Flags, Integers

TIE = 0.003
ENOUGH_FOR_THE_GATE = 30
PUBLISHER_LABELS, PUBLISHER_FOLDS = 20, 3
MAP_POINTS_PER_CLASS = 25


@dataclass(slots=True)
class Incumbent:
    """What a candidate must not be clearly worse than. The first is the vocabulary alone, which has no classes."""

    sorter: Sorter
    classes: set[str] | None
    trained: float
    outdated: bool = False  # its file is broken, or the settings ask for another kind of model


@dataclass(slots=True)
class Candidate:
    report: Report
    cells: dict[tuple[str, str, str], list[int]]  # the held-out articles by model, label and answer
    verdict: str
    model: Model | None  # None if it did not pass the gate


class Training:
    def __init__(
        self, corpus: Corpus, lexicon: Lexicon, settings: ClassifySettings, tell: Callable[[str], None]
    ) -> None:
        self._corpus, self._settings, self._tell = corpus, settings, tell
        self._bench, self._split = Bench(corpus, lexicon), splits.split(corpus)
        self._classes = lexicon.classes
        if not all(len(fitted) for fitted, _ in self._split.folds):
            raise ClassifyError("The labelled articles are all copies of a few stories; add more varied ones.")

    def tune(self, start: Parameters) -> Parameters:
        if len(self._corpus) < ENOUGH_TO_SPARE:
            self._tell(f"Tuning needs {ENOUGH_TO_SPARE} labels, so the parameters stay as they are")
            return start
        fixed, seconds = self._settings.fixed_parameters(), 60 * self._settings.tune_minutes
        return tuning.tune(self._bench, self._split, start, fixed, seconds, self._tell)

    def run(self, parameters: Parameters, served: Incumbent, too_few_labels: dict[str, int]) -> Candidate:
        trials = {name: Trial(self._bench, name) for name in SERVABLE}
        answers, places = self._hold_trials(trials, parameters)
        chosen, because = self._choose(trials)
        passed, verdict = self._gate(chosen, served)
        reported = self._split.report
        report = Report(
            labels=dict(zip(self._corpus.classes, np.bincount(self._corpus.labels).tolist(), strict=True)),
            too_few_labels=too_few_labels,
            split=self._split.description,
            models={name: self._score(answers[name], trials.get(name)) for name in LEARNERS},
            chosen=chosen.name,
            chosen_because=because,
            other_publishers=self._on_other_publishers(chosen, parameters),
            parameters=parameters.model_dump(),
            vocabulary_weight=round(chosen.blend.vocabulary_weight, 3),
            map=places,
        )
        cells = defaultdict(list)
        for name, given in answers.items():
            for article, label, answer in zip(
                self._corpus.ids[reported], self._bench.truth[reported], given, strict=True
            ):
                cells[name, self._classes[label], self._classes[answer]].append(int(article))
        return Candidate(report, cells, verdict, self._refit(chosen, parameters) if passed else None)

    def _hold_trials(self, trials: dict[str, Trial], parameters: Parameters) -> tuple[dict[str, Integers], Map]:
        """Every model's answers for the articles that report, and the map of the last fit."""
        corpus, split = self._corpus, self._split
        baselines = {name: np.zeros(len(corpus), int) for name in LEARNERS if name not in trials}
        for number, (fitted, held) in enumerate(split.folds, 1):
            fit, reported = self._bench.fit(fitted, parameters), held[split.report[held]]
            for name in LEARNERS:
                self._tell(f"Fitting {name}" + (f", fold {number} of {len(split.folds)}" if split.folds[1:] else ""))
                if name in trials:
                    trials[name].sit(fit, held)
                elif len(reported):
                    baselines[name][reported] = self._bench.renumber[fit.predict(name, corpus.counts[reported])]
        for trial in trials.values():
            trial.settle_blend(split.choose)
        answers = {name: trial.answers(split.report) for name, trial in trials.items()}
        return answers | {name: given[split.report] for name, given in baselines.items()}, self._map(fit)

    def _choose(self, trials: dict[str, Trial]) -> tuple[Trial, str]:
        if self._settings.serve != "best":
            return trials[self._settings.serve], f"The settings ask for {self._settings.serve}."
        merits = {name: trial.merit(self._split.choose) for name, trial in trials.items()}
        name = max(merits, key=lambda name: merits[name] + TIE * (LEARNERS[name].reads == "reduced"))
        how = "scored best" if merits[name] == max(merits.values()) else "won a tie, as PCA and ICA do,"
        figures = ", ".join(f"{name} {merit:.3f}" for name, merit in merits.items())
        return trials[name], f"{name} {how} by the mean of its F1 on articles and on bare headlines ({figures})."

    def _gate(self, chosen: Trial, served: Incumbent) -> tuple[bool, str]:
        if served.outdated:
            return True, "Promoted: the served model is broken, or no longer fits the settings."
        if served.classes is not None and served.classes != set(self._corpus.classes):
            return True, "Promoted: the trained classes have changed."
        fresh: Flags = (self._split.choose | self._split.report) & (self._corpus.labelled > served.trained)
        if fresh.sum() < ENOUGH_FOR_THE_GATE:
            return True, f"Promoted: only {fresh.sum()} held-out articles are newer than the served model."
        truth, ours = self._bench.truth[fresh], chosen.answers(fresh)
        guesses = served.sorter.guess(self._corpus.passages.take(fresh))
        theirs = np.array([self._classes.index(sport) if sport else len(self._classes) for sport, _ in guesses])
        figures = (
            f"{scoring.macro_f1(truth, ours):.3f} against {scoring.macro_f1(truth, theirs):.3f} for the "
            f"{'vocabulary alone' if served.classes is None else 'served model'}, on {fresh.sum():,} held-out articles"
        )
        if scoring.clearly_worse(truth, ours, theirs):
            return False, f"Not promoted: clearly worse, with {figures}."
        return True, f"Promoted: {figures}."

    def _score(self, answers: Integers, trial: Trial | None) -> ModelScore:
        rows = self._split.report
        truth = self._bench.truth[rows]
        score, matrix = (
            scoring.score(truth, answers, self._classes),
            scoring.confusion(truth, answers, len(self._classes)),
        )
        confusion = {
            label: {answer: int(count) for answer, count in zip(self._classes, row, strict=True) if count}
            for label, row in zip(self._classes, matrix, strict=True)
            if row.any()
        }
        scored = ModelScore(score.count, score.f1, score.interval, score.sports, confusion=confusion)
        if trial:
            scored.f1_without_vocabulary = round(scoring.macro_f1(truth, trial.unaided_answers(rows)), 4)
            scored.f1_on_headlines = round(scoring.macro_f1(truth, trial.answers(rows, headlines=True)), 4)
        return scored

    def _on_other_publishers(self, chosen: Trial, parameters: Parameters) -> scoring.Score | None:
        """The chosen model, refitted without each group of publishers, on their articles in the classes it then has."""
        labels = self._corpus.labels
        folds = [
            (fitted, held[np.bincount(labels[fitted], minlength=labels.max() + 1)[labels[held]] >= scoring.TOO_FEW])
            for fitted, held in splits.by_publisher(self._corpus, PUBLISHER_LABELS, PUBLISHER_FOLDS)
        ]
        folds = [(fitted, held) for fitted, held in folds if len(held) and len(set(labels[fitted])) > 1]
        if not folds:
            return None
        self._tell(f"Testing {chosen.name} on publishers left out")
        trial = sit_all(self._bench, [chosen.name], folds, parameters)[chosen.name]
        trial.blend = chosen.blend
        rows = np.isin(np.arange(len(labels)), np.concatenate([held for _, held in folds]))
        return scoring.score(self._bench.truth[rows], trial.answers(rows), self._classes)

    def _map(self, fit: Fit) -> Map:
        labels = self._corpus.labels
        rows = np.concatenate([np.flatnonzero(labels == label)[-MAP_POINTS_PER_CLASS:] for label in np.unique(labels)])
        places = reduction.flatten(fit.reduce(fit.features(self._corpus.counts[rows])), labels[rows])
        return [
            (int(self._corpus.ids[row]), self._corpus.classes[labels[row]], round(float(x), 3), round(float(y), 3))
            for row, (x, y) in zip(rows, places, strict=True)
        ]

    def _refit(self, chosen: Trial, parameters: Parameters) -> Model:
        self._tell(f"Refitting {chosen.name} on all {len(self._corpus):,} articles")
        model = self._bench.fit(np.arange(len(self._corpus)), parameters).model(chosen.name)
        model.vocabulary_weight, model.sharpness = chosen.blend.vocabulary_weight, chosen.blend.sharpness
        matrix, offset = model.layers[-1]
        model.layers[-1] = matrix, (offset + chosen.blend.lean * self._bench.log_sizes).astype(np.float32)
        return model
