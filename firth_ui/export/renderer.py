"""vl-convert in a process of its own: it holds the interpreter's lock, and would freeze every visitor's page.

This file is also that process's script. Figures pass through pipes alone, one at a time.
"""

import pickle
import subprocess
import sys
import threading
from functools import cache
from typing import Any

_one_at_a_time = threading.Lock()


def convert(function: str, *args: Any, **options: Any) -> Any:
    """The result of vl-convert's function of this name."""
    with _one_at_a_time:
        if _worker().poll() is not None:
            _worker.cache_clear()
        requests, answers = _worker().stdin, _worker().stdout
        assert requests
        assert answers
        requests.write(pickle.dumps((function, args, options)))
        requests.flush()
        answer = pickle.load(answers)
    if isinstance(answer, Exception):
        raise answer
    return answer


@cache
def _worker() -> "subprocess.Popen[bytes]":
    # Its complaints can quote a figure's labels, so they stay out of the log.
    return subprocess.Popen(
        [sys.executable, "-P", __file__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    )


def _serve() -> None:
    import vl_convert

    while True:  # until EOFError, when the parent has gone
        function, args, options = pickle.load(sys.stdin.buffer)
        try:
            answer = getattr(vl_convert, function)(*args, **options)
        except ValueError as error:
            answer = error
        sys.stdout.buffer.write(pickle.dumps(answer))
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
