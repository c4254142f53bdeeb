"""Progress reports from deep in the solver, without passing a callback through every function."""

import time
from contextvars import ContextVar

import numpy as np

from firth_core.types import Progress

_SECONDS_BETWEEN_REPORTS = 0.05


class Working:
    """The context of every calculation: counts its work, and lets trial steps overflow in silence.

    How many evaluations a fit needs is not known beforehand, so the share reported approaches 1 and
    reaches it only at the end. It is two thirds after `expected` evaluations of a row.
    """

    def __init__(self, progress: Progress | None = None, expected: float = 1.0) -> None:
        self._progress, self._expected = progress, expected
        self._done = self._due = 0.0
        self._silence = np.errstate(all="ignore")

    def __enter__(self) -> None:
        self._silence.__enter__()
        if self._progress:
            self._token = _current.set(self)

    def __exit__(self, error_type: object, *_: object) -> None:
        self._silence.__exit__(None, None, None)
        if self._progress:
            _current.reset(self._token)
            if error_type is None:
                self._progress(1.0)

    def add(self, evaluations: float) -> None:
        self._done += evaluations
        if self._progress and time.monotonic() >= self._due:
            self._progress(self._done / (self._done + 0.5 * self._expected))
            self._due = time.monotonic() + _SECONDS_BETWEEN_REPORTS


_current: ContextVar[Working | None] = ContextVar("working", default=None)


def report(evaluations: float) -> None:
    if working := _current.get():
        working.add(evaluations)
