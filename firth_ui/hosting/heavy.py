"""Long computations: few at a time, limited in time, and dropped once their input has changed."""

import contextvars
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import streamlit as st

from firth_core.errors import FirthError
from firth_core.types import Progress
from firth_ui.hosting.settings import settings

LIGHT_CPU_SECONDS = 0.5  # work that needs less never waits for a turn
QUIET_SECONDS = 0.7  # work that is over sooner shows no progress bar
REFRESH_SECONDS = 0.2


@contextmanager
def heavy_work(label: str, *, large: bool = False) -> Iterator[Progress]:
    """Yield the `progress` callback for a computation that may turn out to be long.

    The work starts at once, and has to wait for a turn only when it has proved heavy. Say `large` to wait
    before starting, for work that takes much memory or seldom reports. Raises FirthError when time is up.
    """
    job = _Job(label)
    try:
        if large:
            job.wait_for_turn()
        yield job.report
    finally:
        job.end_turn()
        job.bar.empty()


@cache
def _turns() -> threading.Semaphore:
    return threading.Semaphore(settings().heavy_jobs)


class _Job:
    def __init__(self, label: str) -> None:
        self.label = label
        self.bar = st.empty()
        self.turn: threading.Semaphore | None = None
        self.start = time.monotonic()
        self.cpu_start = time.thread_time()
        self.next_refresh = self.start + QUIET_SECONDS
        # Drawn in this context, the bar is not recorded by a cached function that reports progress.
        self.context = contextvars.copy_context()

    def report(self, done: float) -> None:
        self._refresh(done, self.label)
        if self.turn is None and time.thread_time() - self.cpu_start > LIGHT_CPU_SECONDS:
            self.wait_for_turn()
        if time.monotonic() - self.start > settings().max_seconds:
            raise FirthError(
                f"This needs more than the time that this server allows ({settings().max_seconds} s). "
                "Try a smaller problem, or run the app on your own computer."
            )

    def wait_for_turn(self) -> None:
        turns, arrived = _turns(), time.monotonic()
        while not turns.acquire(timeout=REFRESH_SECONDS):
            self._refresh(0, "Waiting for other visitors' work to finish")
            if time.monotonic() - arrived > settings().max_seconds:
                raise FirthError("The server is busy with other visitors' work. Try again in a minute.")
        self.turn = turns
        self.start += time.monotonic() - arrived

    def end_turn(self) -> None:
        if self.turn is not None:
            self.turn.release()

    def _refresh(self, done: float, text: str) -> None:
        # Streamlit ends a superseded run, or one whose visitor has left, at its next drawing call.
        if (now := time.monotonic()) >= self.next_refresh:
            self.next_refresh = now + REFRESH_SECONDS
            self.context.run(self.bar.progress, min(max(float(done), 0.0), 1.0), text=text)
