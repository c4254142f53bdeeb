"""The Dockerfile's own files, environment and commands, run without a Docker engine."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from firth_core.data.limits import Limits
from firth_ui.hosting.settings import Settings
from tests.cohorts import as_csv, simulated_cohort
from tests.harness import PAGES, ROOT, container_environment, free_port, running_server
from tests.protocol import Session

DOCKERFILE = (ROOT / "Dockerfile").read_text()
HEALTH_CHECK, COMMAND = map(json.loads, re.findall(r"CMD (\[.*\])", DOCKERFILE))
PATH = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    folder = tmp_path_factory.mktemp("image")
    for name in re.findall(r"^!(.*)", (ROOT / ".dockerignore").read_text(), re.MULTILINE):
        (folder / name).parent.mkdir(exist_ok=True)
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, folder / name)
    return folder


@pytest.fixture(scope="module")
def container(image):
    port = free_port()
    only_by_port = {"PORT": str(port), "STREAMLIT_SERVER_PORT": str(free_port()), "PATH": PATH}
    with running_server(COMMAND, cwd=image, port=port, env=container_environment() | only_by_port) as server:
        yield server


def test_the_user_is_not_root():
    assert int(re.search(r"^USER (\d+)", DOCKERFILE, re.MULTILINE)[1]) > 0


@pytest.mark.parametrize("path", PAGES.values())
def test_the_image_holds_all_that_a_page_needs(container, path):
    with Session(container.url) as session:
        session.open(path)
        assert session.elements
        assert not session.errors


def test_the_health_check_follows_the_port(image, container):
    def passes(port):
        environment = os.environ | {"PORT": str(port), "PATH": PATH}
        return not subprocess.run(HEALTH_CHECK, cwd=image, env=environment, capture_output=True).returncode

    assert passes(container.port)
    assert not passes(free_port())


def test_a_file_past_the_demos_limit_is_refused_by_name(container):
    limit = int(container_environment()["FIRTH_MAX_ROWS"])
    with Session(container.url) as session:
        session.open("/data")
        session.upload("large.csv", as_csv(simulated_cohort(limit + 1000, predictors=1)))
        [message] = session.errors
        assert f"limit of {limit:,}" in message.replace("\\", "")


def test_the_manual_states_the_limits_and_the_demos_are_lower():
    manual = (ROOT / "docs/hosting.md").read_text(encoding="utf-8").replace(",", "")
    rows = re.findall(r"^\| `(\w+)` \|.*\| (\d+) \| (\d+) \|$", manual, re.MULTILINE)
    defaults = {f"FIRTH_{name.upper()}": value for name, value in vars(Settings()).items()}
    defaults |= {f"FIRTH_MAX_{name.upper()}": value for name, value in vars(Limits()).items()}
    defaults["STREAMLIT_SERVER_MAX_UPLOAD_SIZE"] = defaults.pop("FIRTH_MAX_MEGABYTES")
    demo = defaults | container_environment()
    assert {name: (int(own), int(hosted)) for name, own, hosted in rows} == {
        name: (value, int(demo[name])) for name, value in defaults.items()
    }
    assert all(int(demo[name]) < value for name, value in defaults.items() if "_MAX_" in name)
