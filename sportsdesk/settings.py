"""settings.toml: every key is optional, and a bad one stops the start."""

import difflib
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import platformdirs
from pydantic import BaseModel, Field, ValidationError

from classify.settings import ClassifySettings
from crawler.settings import CrawlSettings
from dashboard.settings import DashboardSettings
from sportsdesk.decoding import decode
from sportsdesk.errors import UserError


class JobSettings(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    crawl_deadline_minutes: float = Field(default=15, gt=0)
    deadline_minutes: float = Field(default=60, gt=0)


class StorageSettings(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    keep_days: float = Field(default=0, ge=0)
    backups: int = Field(default=3, ge=0)
    backup_hours: float = Field(default=24, gt=0)


class WorkerSettings(BaseModel, frozen=True, extra="forbid"):
    redis_url: str = Field(default="", pattern=r"^((rediss?|unix)://\S+)?$", repr=False)


class Settings(BaseModel, frozen=True, extra="forbid"):
    crawl: CrawlSettings = CrawlSettings()
    classify: ClassifySettings = ClassifySettings()
    dashboard: DashboardSettings = DashboardSettings()
    jobs: JobSettings = JobSettings()
    storage: StorageSettings = StorageSettings()
    workers: WorkerSettings = WorkerSettings()


def load(path: Path | None) -> Settings:
    usual = (Path("settings.toml"), platformdirs.user_config_path("sportsdesk", appauthor=False) / "settings.toml")
    if not (path := path or next(filter(Path.is_file, usual), None)):
        return Settings()
    try:
        return Settings.model_validate(tomllib.loads(re.sub("\r\n?", "\n", decode(path.read_bytes()))))
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{path} is not valid TOML: {error}; mend that line.") from None
    except ValidationError as error:
        problems = {".".join(map(str, problem["loc"][:2])): _describe(problem) for problem in reversed(error.errors())}
        listed = "".join(f"\n  {key}: {text}" for key, text in reversed(problems.items()))
        raise UserError(f"Mend these settings in {path}:{listed}") from None


def _describe(problem: Mapping[str, Any]) -> str:
    if problem["type"] == "string_pattern_mismatch":
        return "it is not in the form that the sample settings.toml describes"
    if problem["type"] != "extra_forbidden":
        return f"{problem['msg'].removeprefix('Input ')}, not {problem['input']!r}"
    known = {name: f"[{name}]" for name in Settings.model_fields}
    known |= {key: f"{key} under [{name}]" for name, section in Settings() for key, _ in section}
    near = difflib.get_close_matches(str(problem["loc"][-1]).lower(), known, n=1)
    return f"there is no such setting; did you mean {known[near[0]]}?" if near else "there is no such setting"
