import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import streamlit as st

from firth_core.data.limits import Limits
from firth_ui.hosting import settings
from tests.harness import ROOT, STREAMLIT_RUN, running_server
from tests.protocol import Session


def test_an_unexpected_error_is_plain_on_the_page_and_quotes_no_data_in_the_log():
    command = (*STREAMLIT_RUN, str(Path(__file__).with_name("failing_app.py")))
    with running_server(command, env={"PYTHONPATH": str(ROOT)}) as server, Session(server.url) as session:
        session.open("/")
        session.set("Cell", "Zyxpatient")
        [message] = session.errors
        assert message.startswith("Something went wrong")
        assert "KeyError" in server.log()
        assert "failing_app.py" in server.log()
        assert "Zyxpatient" not in server.log()


@pytest.fixture
def read_settings():
    return settings.settings.__wrapped__


def test_limits_come_from_the_environment(read_settings, monkeypatch):
    monkeypatch.setenv("FIRTH_MAX_ROWS", "1234")
    monkeypatch.setattr(settings, "settings", read_settings)
    assert settings.data_limits() == Limits(rows=1234)


@pytest.mark.parametrize("text", ["0", "-1", "many", "1.5"])
def test_a_bad_limit_is_named(read_settings, monkeypatch, text):
    monkeypatch.setenv("FIRTH_MAX_TERMS", text)
    with pytest.raises(SystemExit, match="FIRTH_MAX_TERMS must be a whole number"):
        read_settings()


@pytest.mark.parametrize(
    ("address", "url", "stays"),
    [
        ("127.0.0.1", "http://localhost:8501/data", True),
        ("127.0.0.1", "https://hospital.example/firth/data", False),
        ("0.0.0.0", "http://localhost:8501/data", False),
    ],
)
def test_the_upload_page_says_where_the_data_go(monkeypatch, address, url, stays):
    monkeypatch.setattr(st, "context", SimpleNamespace(url=url))
    monkeypatch.setattr(st, "get_option", {"server.address": address}.get)
    assert ("stay on the computer" if stays else "sent to this app's server") in settings.where_data_go()


def test_every_numerical_library_keeps_to_one_thread():
    code = """
from firth_ui.hosting import process
process.before_page()
import pyarrow, scipy.optimize, scipy.stats, threadpoolctl
print({pool["num_threads"] for pool in threadpoolctl.threadpool_info()} | {pyarrow.cpu_count()})
"""
    eager = os.environ | {"OPENBLAS_NUM_THREADS": "2", "OMP_NUM_THREADS": "2"}
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, env=eager, text=True) == "{1}\n"
