"""The service left running: its schedule, and what may befall it."""

import gc
import json
import os
import signal
import socket
import sys
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta

import psutil
import pytest
from apscheduler.schedulers.background import BackgroundScheduler

from sportsdesk import daemon as daemon_module
from sportsdesk.desk import Desk
from sportsdesk.serving import Serving
from sportsdesk.settings import Settings
from tests.support.product import until
from tests.support.site import Reply, rss, trickle
from tests.support.stories import about, labelled, made_up

TENNIS = about("tennis")


def whole_articles(daemon):
    return [article for article in daemon.articles() if article["kind"] == "article"]


def are_gone(processes):
    return not [each for each in processes if each.is_running() and each.status() != psutil.STATUS_ZOMBIE]


def test_a_new_story_shows_up_sorted_and_a_scheduled_retrain_follows_new_labels(desk, site):
    desk.set(crawl={"interval_minutes": 0.02}, classify={"retrain_hours": 0.0005})
    desk.load(labelled("golf", "cricket"))
    items = [site.publish("/a", TENNIS[0])]
    site["/feed"] = lambda _: rss(items)
    desk.follow(f"{site.url}/feed")
    with desk.running() as daemon:
        until(lambda: daemon.articles(sport="tennis") and daemon.get("/api/models").json()["served"])
        items.append(site.publish("/b", about("boxing")[0]))
        [story] = until(lambda: daemon.articles(sport="boxing"))
        assert (story["sport_from"], desk.jobs("retrain")[1:]) == ("model", [])
        items.append(site.publish("/golf/c", made_up("golf", 1)))
        until(lambda: [run["labels"] for run in daemon.get("/api/models").json()["models"]] == [51, 50])
    assert daemon.process.returncode == 0
    assert "Traceback" not in desk.log()


def test_a_headline_shows_before_its_body_and_ctrl_c_leaves_no_child(desk, site):
    site["/slow"] = trickle
    site["/feed"] = rss([{"link": f"{site.url}/slow", "title": "Wimbledon tennis final goes to five sets"}])
    desk.follow(f"{site.url}/feed")
    with desk.running() as daemon:
        [story] = until(daemon.articles)
        assert (story["kind"], story["sport"]) == ("summary", "tennis")
        children = psutil.Process(daemon.process.pid).children(recursive=True)
        daemon.process.send_signal(signal.SIGINT)
        assert daemon.process.wait(10) == 0
    until(lambda: are_gone(children), 10)
    assert desk.jobs("crawl") == ["interrupted"]


def test_after_kill_9_no_child_lives_on_and_the_next_start_finishes_the_work(desk, site):
    site["/feed"] = rss([site.publish("/a", TENNIS[0]), site.publish("/b", TENNIS[1])])
    whole, site["/b"] = site["/b"], trickle
    desk.follow(f"{site.url}/feed")
    with desk.running() as daemon:
        until(lambda: whole_articles(daemon))
        children = psutil.Process(daemon.process.pid).children(recursive=True)
        daemon.process.kill()
    until(lambda: are_gone(children), 10)
    site["/b"] = whole
    with desk.running() as daemon:
        until(lambda: len(whole_articles(daemon)) == 2)
    assert (desk.jobs("crawl")[0], len(desk.export()), site.visited("/a")) == ("interrupted", 2, ["/a"])


def test_ctrl_c_as_a_job_starts_prints_no_traceback(desk, site):
    site["/feed"] = trickle
    desk.follow(f"{site.url}/feed")
    with desk.running() as daemon:
        children = until(psutil.Process(daemon.process.pid).children)
        os.killpg(daemon.process.pid, signal.SIGINT)  # as a terminal does
        assert daemon.process.wait(10) == 0
    until(lambda: are_gone(children), 10)
    assert "Traceback" not in desk.log()


def test_any_job_shows_a_killed_one_as_interrupted(desk, site):
    site["/feed"] = trickle
    desk.follow(f"{site.url}/feed")
    with desk.start("crawl") as crawl:
        until(lambda: site.visited("/feed"))
        crawl.kill()
    desk.load(TENNIS[:1])
    assert desk.jobs("crawl") == ["interrupted"]


def test_it_is_healthy_from_the_moment_it_gives_its_address(desk):
    with desk.running() as daemon:
        assert daemon.get("/healthz").status_code == 200


def test_a_hung_job_is_ended_at_its_deadline_and_runs_again(desk, site):
    desk.set(jobs={"crawl_deadline_minutes": 0.1})
    site["/feed"] = trickle
    desk.follow(f"{site.url}/feed")
    with desk.running() as daemon:
        until(lambda: "failed" in desk.jobs("crawl"))
        assert "deadline" in daemon.get("/activity").text
        site["/feed"] = rss([site.publish("/a", TENNIS[0])])
        until(lambda: whole_articles(daemon))


@pytest.mark.parametrize("hours", [8, -8])
def test_after_a_sleep_or_a_clock_set_back_there_is_one_catch_up_crawl(desk, site, hours):
    site["/feed"] = rss([site.publish("/a", TENNIS[0])])
    desk.follow(f"{site.url}/feed")
    with desk.running() as daemon:
        until(lambda: desk.jobs("crawl") == ["done"])
        daemon.process.send_signal(signal.SIGSTOP)
        time.sleep(3)
        daemon.process.send_signal(signal.SIGCONT)
        desk.sql("update sources set polled = polled - ?1, due = due - ?1", 3600 * hours)
        until(lambda: desk.jobs("crawl") == ["done", "done"])
        time.sleep(3)
    assert site.visited("/feed") == ["/feed", "/feed"]


def test_the_scheduler_does_not_wait_for_a_clock_that_went_back():
    ticked, scheduler = threading.Event(), BackgroundScheduler(timezone=UTC)
    scheduler.add_job(ticked.set, "interval", seconds=1, next_run_time=datetime.now(UTC) + timedelta(hours=8))
    scheduler.start()
    daemon_module.follow_the_clock_back(scheduler)
    assert ticked.wait(10)
    scheduler.shutdown()


def test_a_second_daemon_and_a_taken_port_are_refused(desk):
    with desk.running():
        assert "already running" in desk.refusal("run")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        desk.set(dashboard={"port": taken.getsockname()[1]})
        assert "Cannot listen" in desk.refusal("run")


def test_corrections_during_a_crawl_and_a_retrain_all_succeed_and_survive(desk, site):
    desk.load(labelled("golf", "cricket", "tennis"))
    site["/feed"] = rss([site.publish(f"/golf/{n}", made_up("golf", n)) for n in range(200)])
    desk.follow(f"{site.url}/feed")
    with desk.running() as daemon, ThreadPoolExecutor() as commands:
        running, corrected = [commands.submit(desk.run, name) for name in ("crawl", "retrain")], set()
        while not all(command.done() for command in running):
            corrected.add(article := 1 + len(corrected) % 4)
            assert daemon.put(f"/api/articles/{article}/correction", json={"sport": "rugby"}).status_code == 200
            time.sleep(0.05)
        assert all(command.result() for command in running)
    desk.run("retrain")
    assert {article["id"] for article in desk.export("--sport-from", "correction")} == corrected
    assert len(desk.export()) == 275


def test_fifty_crawls_later_memory_and_open_files_are_level(desk, site):
    site["/feed"] = rss([])
    desk.follow(f"{site.url}/feed")
    with desk.running() as daemon:
        process, readings = psutil.Process(daemon.process.pid), []
        for crawls in (5, 50):
            while desk.jobs("crawl").count("done") < crawls:
                daemon.post("/api/jobs", json={"kind": "crawl"})
                time.sleep(0.3)
            until(lambda: set(desk.jobs("crawl")) == {"done"})
            readings.append((process.memory_info().rss, min(time.sleep(0.2) or process.num_fds() for _ in range(8))))
    (memory, files), (later_memory, later_files) = readings
    assert later_memory < memory + 10 * 2**20
    assert later_files <= files + 2


def test_a_replaced_sorter_is_freed_at_once(desk):
    """A daemon that replaces one every few hours cannot wait for a full garbage collection."""
    desk.load(labelled("golf", "cricket"))
    desk.run("retrain")
    serving = Serving(Desk(desk.data, Settings()))
    with closing(serving.desk.open()) as db:
        serving.sort(db, [("A putt", "")])
        served = serving.current(db)
        parts = [weakref.ref(part) for part in (served.model.counter, served.lexicon._finder, served.sorter)]
        del served
        desk.run("sports", "add", "padel")
        gc.disable()
        try:
            serving.current(db)
            assert [part() for part in parts] == [None] * 3
        finally:
            gc.enable()


def test_purged_articles_do_not_come_back_and_corrected_ones_stay(desk, site):
    desk.set(storage={"keep_days": 1, "backups": 2, "backup_hours": 0.0003})
    items = [site.publish(f"/{n}", story, hours_ago=48) for n, story in enumerate(TENNIS[:3])]
    site["/feed"] = rss(items)
    desk.follow(f"{site.url}/feed")
    desk.run("crawl")
    with desk.running() as daemon:
        daemon.put("/api/articles/1/correction", json={"sport": "golf"})
        desk.sql("update articles set first_seen = first_seen - 172800")
        until(lambda: len(daemon.articles()) == 1 and desk.jobs("upkeep").count("done") >= 3)
        assert not daemon.articles(q=TENNIS[1]["title"])
    site["/feed"] = rss([item | {"title": "Edited"} for item in items[1:]])
    desk.run("crawl")
    assert [article["sport"] for article in desk.export()] == ["golf"]
    assert "removed by the keep_days" in desk.run("why", items[1]["link"])
    assert len(list(desk.data.glob("backups/*.zip"))) in (2, 3)  # three if it was stopped before pruning


@pytest.mark.skipif(sys.platform != "linux", reason="It needs prlimit")
def test_a_full_disk_is_told_and_work_resumes(desk, site):
    site["/feed"] = rss([])
    desk.follow(f"{site.url}/feed")
    with desk.running() as daemon:
        until(lambda: desk.jobs("crawl") == ["done"])
        process = psutil.Process(daemon.process.pid)
        usual = process.rlimit(psutil.RLIMIT_FSIZE)
        process.rlimit(psutil.RLIMIT_FSIZE, ((desk.data / "sportsdesk.db-wal").stat().st_size + 400_000, usual[1]))
        site["/feed"] = rss([site.publish(f"/{n}", made_up("golf", n, 1000)) for n in range(150)])
        daemon.post("/api/jobs", json={"kind": "crawl"})
        until(lambda: "disk" in desk.log())
        process.rlimit(psutil.RLIMIT_FSIZE, usual)
        until(lambda: desk.sql("select count(*) from articles where kind = 'article'") == [(150,)], 120)
    assert desk.sql("pragma integrity_check") == [("ok",)]
    assert "Traceback" not in desk.log()


@pytest.mark.parametrize("fault", ["damaged", "missing"])
def test_a_broken_model_file_is_told_and_replaced(desk, site, fault):
    desk.load(labelled("golf", "cricket"))
    desk.run("retrain")
    model = desk.data / "models/1.npz"
    model.write_bytes(model.read_bytes()[:5000]) if fault == "damaged" else model.unlink()
    site["/feed"] = rss([site.publish("/a", TENNIS[0])])
    desk.follow(f"{site.url}/feed")
    assert fault in desk.attempt("crawl").stderr
    assert desk.export()[-1]["sport"] == "tennis"
    with desk.running() as daemon:
        assert fault in daemon.get("/").text
        until(lambda: daemon.get("/api/models").json()["served"] == 2)
        assert fault not in daemon.get("/").text


def test_status_healthz_and_metrics_tell_well_from_troubled_from_down(desk, sites):
    well, failing = sites(), sites(host="127.0.0.2")
    well["/feed"], failing["/feed"] = rss([well.publish("/a", TENNIS[0])]), Reply(status=500)
    desk.follow(f"{well.url}/feed")
    assert desk.attempt("status").returncode == 2
    with desk.running() as daemon:
        until(lambda: desk.jobs("crawl") == ["done"])
        assert "Last crawl: done" in desk.run("status")
        assert "sportsdesk_articles 1.0" in daemon.get("/metrics").text
        desk.follow(f"{failing.url}/feed")
        for _ in range(3):
            desk.run("crawl")
        troubled = desk.attempt("status", "--json")
        assert (troubled.returncode, "(500)" in json.loads(troubled.stdout)["problems"][0]) == (1, True)
        assert "Needs attention" in daemon.get("/").text
        assert daemon.get("/healthz").status_code == 200
        for _ in range(3):
            desk.sql("insert into jobs values (null, 'sort', 'failed', 'schedule', 1, 1, 2, 'No luck.')")
        assert (daemon.get("/healthz").status_code, desk.attempt("status").returncode) == (503, 2)


def test_with_no_network_the_dashboard_points_to_the_demo(desk):
    desk.follow("http://127.0.0.1:9/feed")
    with desk.running() as daemon:
        until(lambda: "No source could be reached" in daemon.get("/").text)
        assert "sportsdesk demo" in daemon.get("/").text
