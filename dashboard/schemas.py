"""The API's requests and replies, from which its OpenAPI description is generated."""

from datetime import date
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, StrictBool

from dashboard.queries import POSITION
from store.jobs import JobKind, JobState
from store.records import Kind, SourceKind

Patterns = Annotated[list[Annotated[str, Field(max_length=500)]], Field(max_length=500)]


class Problem(BaseModel):
    error: str


class ById(BaseModel):
    id: int = Field(ge=1, le=10**15 - 1)


class ArticleQuery(BaseModel):
    q: str = Field("", max_length=1000, description='Words that must all appear; "a phrase"; -unwanted.')
    sport: str = Field("", description="A sport's id, `unsure`, or `all` for everything that is sport.")
    publisher: str = ""
    topic: int = Field(0, ge=0, le=10**15 - 1)
    since: date = Field(date.min, description="The first day, in UTC.")
    until: date = Field(date.max, description="The last day, in UTC.")
    each_story_once: bool = False
    limit: int = Field(50, ge=1, le=500)
    after: str = Field("", pattern=POSITION, description="The `next` of the page before.")


class ArticleReply(BaseModel):
    id: int
    url: str | None
    title: str
    text: str
    published: str = Field(json_schema_extra={"format": "date-time"})
    published_estimated: bool
    publisher: str | None
    authors: list[str]
    language: str | None
    image: str | None
    tags: list[str]
    kind: Kind
    sport: str | None
    sport_from: Literal["correction", "import", "section", "model"] | None
    predicted: str | None
    confidence: float
    unsure: bool
    story: int
    imported_id: str | None


class Articles(BaseModel):
    articles: list[ArticleReply]
    next: str | None


class Correction(BaseModel, extra="forbid"):
    sport: str


class Text(BaseModel, extra="forbid"):
    title: str = ""
    text: str = ""


class Verdict(BaseModel):
    sport: str | None
    confidence: float
    unsure: bool
    words: list[str]


class SportReply(BaseModel):
    id: str
    name: str
    iptc: int | None


class Sports(BaseModel):
    sports: list[SportReply]


class SourceChange(BaseModel, extra="forbid"):
    sport: str | None = None
    publisher: str | None = Field(None, max_length=200)
    include: Patterns = []
    exclude: Patterns = []
    paused: StrictBool = False


class NewSource(SourceChange, extra="forbid"):
    url: str = Field(max_length=2000)


class SourceReply(BaseModel):
    id: int
    url: str
    title: str
    kind: SourceKind | None
    sport: str | None
    publisher: str | None
    include: list[str]
    exclude: list[str]
    paused: bool
    polled: float | None
    due: float
    health: str
    detail: str


class Sources(BaseModel):
    sources: list[SourceReply]


class ModelReply(BaseModel):
    id: int
    trained: float
    name: str
    labels: int
    f1: float
    promoted: bool
    verdict: str


class ModelReport(ModelReply):
    report: dict[str, Any]


class Models(BaseModel):
    models: list[ModelReply]
    served: int | None = Field(description="Null while the vocabulary alone is served.")
    held: bool


class ModelChoice(BaseModel, extra="forbid"):
    model: Annotated[int, Field(ge=1, le=10**15 - 1, strict=True)] | Literal["latest", "vocabulary"]


class JobRequest(BaseModel, extra="forbid"):
    kind: Literal["crawl", "retrain", "tune"]


class JobReply(BaseModel):
    id: int
    kind: JobKind
    state: JobState
    asked_by: str
    asked: float
    started: float | None
    finished: float | None
    message: str


class Jobs(BaseModel):
    jobs: list[JobReply]
