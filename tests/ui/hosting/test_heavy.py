from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.harness import ROOT, STREAMLIT_RUN, running_server
from tests.protocol import Session

COMMAND = (*STREAMLIT_RUN, str(Path(__file__).with_name("heavy_page.py")))
ONE_AT_A_TIME = {"FIRTH_HEAVY_JOBS": "1", "PYTHONPATH": str(ROOT)}


@pytest.fixture(scope="module")
def server():
    with running_server(COMMAND, env=ONE_AT_A_TIME) as running:
        yield running


@pytest.fixture
def join(server):
    with ExitStack() as sessions:

        def new_session():
            session = sessions.enter_context(Session(server.url))
            session.open("/")
            return session

        yield new_session


def start(session, work, until):
    session.set("Work", work, wait=False)
    session.wait(until=lambda element: until in element.progress.text)
    assert until in session.elements[-1].progress.text


def test_quick_work_shows_no_progress(join):
    session = join()
    assert "Finished quick work" in session.text
    assert "progress" not in session.text


def test_heavy_work_waits_its_turn_and_light_work_does_not(join):
    first, second = join(), join()
    start(first, "large and endless", until="Working")
    start(second, "endless", until="Waiting")
    assert "Finished quick work" in join().text


@pytest.mark.parametrize("stop", [lambda session: session.set("Work", "quick"), Session.close])
def test_changing_the_input_or_leaving_abandons_the_work(join, stop):
    first, second = join(), join()
    start(first, "large and endless", until="Working")
    start(second, "large", until="Waiting")
    stop(first)
    second.wait()
    assert "Finished large work" in second.text


def test_work_past_the_time_limit_ends_with_a_message_and_frees_its_turn():
    limited = ONE_AT_A_TIME | {"FIRTH_MAX_SECONDS": "1"}
    with running_server(COMMAND, env=limited) as server, Session(server.url) as session:
        session.open("/")
        session.set("Work", "large and endless")
        assert "time that this server allows (1 s)" in session.errors[0]
        session.set("Work", "large")
        assert "Finished large work" in session.text
