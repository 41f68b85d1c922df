"""The wheel, and the systemd unit."""

import os
import shutil
import site
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.product import COMMAND, Product, until

ROOT = Path(__file__).parents[1]


def test_a_wheel_runs_the_demo_from_any_folder(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    [wheel], [packages] = tmp_path.glob("*.whl"), tmp_path.glob("env/lib/*/site-packages")
    install = ["--python", tmp_path / "env/bin/python", "install", "--no-deps", "--no-index", wheel]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    # The libraries are borrowed. A path added this way brings no editable install along.
    (packages / "libraries.pth").write_text(os.linesep.join(site.getsitepackages()))
    with Product(tmp_path / "elsewhere", tmp_path / "env/bin/sportsdesk").running("demo") as daemon:
        until(lambda: daemon.get("/api/models").json()["served"])
        assert daemon.get("/models").ok
        assert daemon.get("/static/style.css").ok


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_systemd_accepts_the_unit(tmp_path):
    unit = (ROOT / "deploy/sportsdesk.service").read_text().replace("/opt/sportsdesk/bin/sportsdesk", COMMAND)
    (tmp_path / "sportsdesk.service").write_text(unit)
    done = subprocess.run(
        ["systemd-analyze", "verify", tmp_path / "sportsdesk.service"], capture_output=True, text=True
    )
    assert (done.returncode, "sportsdesk.service" in done.stderr) == (0, False), done.stderr
