"""The JSON API."""

import time
from dataclasses import asdict
from datetime import UTC
from typing import Any

from flask import Response, jsonify
from flask_openapi3.blueprint import APIBlueprint
from pydantic import ValidationError

from dashboard import queries, schemas
from dashboard.context import classes, db, or_404, services
from dashboard.schemas import ById, Problem
from store import articles, health, jobs, labels, models, sources, sports, topics
from store.browsing import Filter
from store.records import Source

Json = dict[str, Any]

blueprint = APIBlueprint(
    "api",
    __name__,
    url_prefix="/api",
    abp_security=[{"token": []}, {}],
    abp_responses=dict.fromkeys((400, 401, 403, 404, 503), Problem),
)


def refuse_invalid(error: ValidationError) -> Response:
    faults = (f"{'.'.join(map(str, fault['loc'])) or 'The JSON body'}: {fault['msg']}" for fault in error.errors()[:10])
    response = jsonify(error="; ".join(faults))
    response.status_code = 400
    return response


@blueprint.get("/articles", responses={200: schemas.Articles})
def list_articles(query: schemas.ArticleQuery) -> Json:
    """List or search articles, newest first"""
    given = query.model_fields_set
    since, until = queries.between(
        query.since if "since" in given else None, query.until if "until" in given else None, UTC
    )
    wanted = Filter(
        query=query.q,
        sport=query.sport and queries.class_named(query.sport),
        publisher=query.publisher,
        topic=or_404(topics.get(db(), query.topic)) if query.topic else None,
        since=since,
        until=until,
    )
    page = queries.page(wanted, query.limit, query.after, each_story_once=query.each_story_once)
    return {"articles": [each.exported(articles.text(db(), each.id)) for each in page.articles], "next": page.next}


@blueprint.get("/articles/<int:id>", responses={200: schemas.ArticleReply})
def get_article(path: ById) -> Json:
    """One article"""
    return _article(path.id)


@blueprint.put("/articles/<int:id>/correction", responses={200: schemas.ArticleReply})
def correct(path: ById, body: schemas.Correction) -> Json:
    """Correct an article's sport"""
    labels.correct(db(), or_404(articles.get(db(), path.id)).id, sports.find_class(db(), body.sport).id)
    return _article(path.id)


@blueprint.delete("/articles/<int:id>/correction", responses={200: schemas.ArticleReply})
def withdraw_correction(path: ById) -> Json:
    """Withdraw a correction"""
    labels.correct(db(), path.id, None)
    return _article(path.id)


@blueprint.post("/classify", responses={200: schemas.Verdict})
def classify(body: schemas.Text) -> Json:
    """Sort a text without storing it"""
    sorter = services().sorter(db())
    answer = sorter.sort([(body.title, body.text)])[0]
    words = sorter.explain(body.title, body.text, answer.sport)
    return answer._asdict() | {"words": [word for word, _ in words]}


@blueprint.get("/sports", responses={200: schemas.Sports})
def list_sports() -> Json:
    """The classes"""
    return {"sports": [{"id": sport.id, "name": sport.name, "iptc": sport.iptc} for sport in classes().values()]}


@blueprint.get("/sources", responses={200: schemas.Sources})
def list_sources() -> Json:
    """The sources and their health"""
    return {"sources": [_source(source) for source in sources.every(db())]}


@blueprint.post("/sources", responses={201: schemas.SourceReply})
def add_source(body: schemas.NewSource) -> tuple[Json, int]:
    """Add a source"""
    return _source(services().add_source(db(), body.url, **body.model_dump(exclude_unset=True, exclude={"url"}))), 201


@blueprint.patch("/sources/<int:id>", responses={200: schemas.SourceReply})
def change_source(path: ById, body: schemas.SourceChange) -> Json:
    """Change the given fields of a source"""
    services().edit_source(db(), or_404(sources.get(db(), path.id)).id, **body.model_dump(exclude_unset=True))
    return _source(or_404(sources.get(db(), path.id)))


@blueprint.delete("/sources/<int:id>", responses={204: None})
def remove_source(path: ById) -> tuple[str, int]:
    """Remove a source; its articles stay"""
    sources.remove(db(), or_404(sources.get(db(), path.id)).id)
    return "", 204


@blueprint.get("/models", responses={200: schemas.Models})
def list_models() -> Json:
    """The history of retrains, newest first"""
    return _models()


@blueprint.get("/models/<int:id>", responses={200: schemas.ModelReport})
def get_model(path: ById) -> Json:
    """One retrain, with every F-measure and confusion matrix"""
    return asdict(or_404(models.get(db(), path.id))) | {"report": models.report(db(), path.id)}


@blueprint.put("/served-model", responses={200: schemas.Models})
def use_model(body: schemas.ModelChoice) -> Json:
    """Roll back to a model, or lift a rollback with `latest`"""
    if body.model == "latest":
        services().release_model(db())
    else:
        services().use_model(db(), None if body.model == "vocabulary" else body.model)
    return _models()


@blueprint.get("/jobs", responses={200: schemas.Jobs})
def list_jobs() -> Json:
    """The latest jobs"""
    return {"jobs": [asdict(job) for job in jobs.latest(db())]}


@blueprint.get("/jobs/<int:id>", responses={200: schemas.JobReply})
def get_job(path: ById) -> Json:
    """One job"""
    return asdict(or_404(jobs.get(db(), path.id)))


@blueprint.post("/jobs", responses={202: schemas.JobReply})
def request_job(body: schemas.JobRequest) -> tuple[Json, int]:
    """Ask for a crawl or a retrain"""
    return asdict(or_404(jobs.get(db(), jobs.request(db(), body.kind, "dashboard")))), 202


def _article(article: int) -> Json:
    return or_404(articles.get(db(), article)).exported(articles.text(db(), article))


def _source(source: Source) -> Json:
    flag, detail = health.condition(source, time.time())
    return schemas.SourceReply(**asdict(source), health=flag, detail=detail).model_dump()


def _models() -> Json:
    served = models.served(db())
    return {
        "models": list(map(asdict, models.history(db()))),
        "served": served and served.id,
        "held": models.held(db()),
    }
