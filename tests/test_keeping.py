"""Settings, the database's format, and backups."""

import re
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

from benchmarks import faults
from sportsdesk.cli import main
from sportsdesk.settings import Settings
from tests.support.stories import about, labelled

ROOT = Path(__file__).parents[1]


def test_every_bad_setting_is_listed(desk):
    desk.set(
        crawl={"delay_second": 1, "allow_networks": ["here"]}, dashboard={"port": 99999}, classify={"serve": "knn"}
    )
    complaint = desk.refusal("export")
    assert all(
        key in complaint
        for key in ("did you mean delay_seconds", "crawl.allow_networks", "dashboard.port", "classify.serve")
    )
    assert not desk.data.exists()


def test_the_sample_settings_are_the_defaults():
    assert tomllib.loads((ROOT / "settings.toml").read_text()) == Settings().model_dump()


def test_every_command_and_option_is_in_the_manual():
    manual = (ROOT / "docs/commands.md").read_text()

    def missing(command, path):
        yield from [path] if path and not re.search(rf"`{path}\b", manual) else []
        yield from (
            name for each in command.params for name in each.opts if name.startswith("--") and name not in manual
        )
        for name, child in getattr(command, "commands", {}).items():
            yield from missing(child, f"{path} {name}".strip())

    assert not list(missing(main, ""))


def test_a_database_from_a_newer_release_is_refused_untouched(desk):
    desk.load(about("golf")[:1])
    desk.sql("insert into _sqlite_migrations (migration_set, name) values ('sportsdesk', 'from_the_future')")
    before = (desk.data / "sportsdesk.db").read_bytes()
    assert "newer release" in desk.refusal("export")
    assert (desk.data / "sportsdesk.db").read_bytes() == before


NEXT_RELEASE = """
import os, sys
from sportsdesk.cli import main
from store.migrations import migrations

@migrations()
def shout(db):
    db.execute("update articles set title = title || '!'")
    if sys.argv.pop() == "die":
        os._exit(9)

main()
"""


def test_a_migration_is_backed_up_first_and_survives_a_kill(desk):
    desk.load([{"title": "Hello"}])
    for ending, code in (("die", 9), ("live", 0)):
        script = NEXT_RELEASE.replace("sys.argv.pop()", repr(ending))
        assert (
            subprocess.run([sys.executable, "-c", script, *desk.command[1:], "export"], capture_output=True).returncode
            == code
        )
    assert desk.sql("select title from articles") == [("Hello!",)]
    desk.run("restore", "--replace", min(desk.data.glob("backups/before-upgrade-*.zip")))
    assert desk.export()[0]["title"] == "Hello"


def test_a_backup_of_a_running_service_restores_whole(desk, tmp_path):
    desk.load(labelled("golf", "tennis"))
    desk.run("retrain")
    with desk.running():
        desk.run("backup", tmp_path / "all.zip")
        assert "stop it" in desk.refusal("restore", "--replace", tmp_path / "all.zip")
    assert "exists already" in desk.refusal("backup", tmp_path / "all.zip")
    other = type(desk)(tmp_path / "other")
    other.run("restore", tmp_path / "all.zip")
    assert other.export() == desk.export()
    assert other.classify(about("boxing")[0], "a putt") == desk.classify(about("boxing")[0], "a putt")
    assert "--replace" in other.refusal("restore", tmp_path / "all.zip")
    other.run("restore", "--replace", tmp_path / "all.zip")
    assert list(other.data.glob("replaced-*/sportsdesk.db"))


@pytest.mark.parametrize("fault", ["cut short", "bad database"])
def test_a_damaged_backup_changes_nothing(desk, fault):
    desk.load(about("golf")[:3])
    backup = desk.folder / desk.run("backup").strip()
    if fault == "cut short":
        backup.write_bytes(backup.read_bytes()[:-500])
    else:
        with zipfile.ZipFile(backup, "w") as archive:
            archive.writestr("sportsdesk.db", (desk.data / "sportsdesk.db").read_bytes()[:100_000])
    assert "nothing was changed" in desk.refusal("restore", "--replace", backup)
    assert len(desk.export()) == 3


def test_a_short_fault_run_loses_nothing(tmp_path):
    outcome = faults.run(tmp_path, kills=12, seed=1)
    assert outcome.losses == []
    assert outcome.articles > 0
