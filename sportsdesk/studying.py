"""Find a study's documents, run it in a folder that belongs to that input, and write its report."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from classify.studies import contests, pairs, publishing, reductions
from classify.studies.findings import Findings
from classify.studies.material import Document, Material, Pair
from classify.studies.runner import Runner
from sportsdesk import sketches
from sportsdesk.desk import Desk
from sportsdesk.errors import UserError
from sportsdesk.reading import files
from sportsdesk.reading.rows import Columns
from store import labels, sports, stories

NEWSGROUPS = "20newsgroups"
_PAIRWISE = {"pairs": pairs.study, "curves": pairs.curves, "settings": contests.study}
_HEADERS = re.compile(r"\A(?:[\w-]+:.*\n)(?:.+\n)*\n?")


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    study: str
    source: str | None
    columns: Columns
    drop_headers: bool
    stem: bool | None
    seed: int
    out: Path | None
    chosen: tuple[Pair, ...] = ()
    per_class: int = 0


def run(
    desk: Desk, request: Request, tell: Callable[[str], None], warn: Callable[[str], None]
) -> tuple[Findings, str, Path]:
    """The findings, a description of the corpus, and the report's path."""
    is_newsgroups = request.source == NEWSGROUPS and not Path(NEWSGROUPS).exists()
    are_posts = request.drop_headers or is_newsgroups
    name = Path(request.source).name or "the folder" if request.source else "the stored articles"
    tell(f"Counting the words of {name}")
    documents = _newsgroups() if is_newsgroups else _of_file(request, warn) if request.source else _stored(desk)
    stem = not are_posts if request.stem is None else request.stem
    language = desk.settings.classify.language
    documents = map(_without_headers, documents) if are_posts else documents
    grouped = list(_in_stories(documents)) if request.source else documents  # outside the time that counting is charged
    material = Material.of(grouped, name, language, stem=stem, seed=request.seed)
    digest = hashlib.sha256(
        repr((version("sportsdesk"), material.digest(), request.chosen, request.per_class)).encode()
    ).hexdigest()[:8]
    desk.make_folder()
    folder = request.out or desk.studies / "-".join([request.study, *sports.plain_name(name).split()[:4], digest])
    folder.mkdir(parents=True, exist_ok=True)
    runner = Runner(material, folder / f".finished-{digest}.jsonl", tell)
    pairwise = _PAIRWISE.get(request.study)
    findings = pairwise(runner, request.chosen, request.per_class) if pairwise else reductions.study(runner)
    return findings, material.description, publishing.write(findings, material.description, folder)


def _stored(desk: Desk) -> Iterator[Document]:
    with closing(desk.open()) as db:
        for example in labels.examples(db, desk.settings.classify.labels_per_class(labels.counts(db).values())):
            yield Document(example.title, example.text, example.label, example.story)


def _of_file(request: Request, warn: Callable[[str], None]) -> Iterator[Document]:
    spellings: dict[str, str] = {}
    unlabelled = 0
    for row in files.read(Path(request.source or ""), request.columns):
        title, text, label = map(row.text_of, ("title", "text", "label"))
        if row.fault or not (title or text):
            warn(f"{row.where} is left out: {row.fault or 'it has neither a title nor a text'}.")
        elif not label or not row.label_origin():
            unlabelled += 1
        else:
            yield Document(title, text, spellings.setdefault(label.casefold(), label))
    if unlabelled:
        warn(f"Rows left out because they have no label: {unlabelled:,}.")


def _newsgroups() -> Iterator[Document]:
    from sklearn.datasets import fetch_20newsgroups

    try:
        posts = fetch_20newsgroups(subset="all")
    except OSError as error:
        raise UserError(f"{NEWSGROUPS} could not be downloaded ({error}); give a local copy of it instead.") from None
    return (Document("", text, posts.target_names[group]) for text, group in zip(posts.data, posts.target, strict=True))


def _in_stories(documents: Iterator[Document]) -> Iterator[Document]:
    """Copies are found as they are for stored articles, and a text too short for that by being the same."""
    keyed: dict[int, list[tuple[bytes | None, object]]] = defaultdict(list)
    for document in documents:
        sketch = sketches.sketch(document.title, document.text)
        groups = [keyed[key] for key in stories.keys(sketch)] if sketch else []
        near = (each for group in groups for each in group[-stories.NEWEST_PER_KEY :])
        copies = (story for other, story in near if sketches.likeness(sketch, other) >= sketches.SAME_STORY)
        document.story = next(copies, hash(document.text or document.title))
        for group in groups:
            group.append((sketch, document.story))
        yield document


def _without_headers(post: Document) -> Document:
    return Document(post.title, _HEADERS.sub("", post.text), post.label, post.story)
