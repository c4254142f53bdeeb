"""Run a reader in a process of its own.

The native readers of the old binary formats can crash, or ask for any amount of memory, on a damaged file.
That must end in a message, not in the loss of every visitor's session. Data pass through pipes alone.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from typing import TypeVar

from firth_core.data.reading.grid import damaged
from firth_core.errors import FirthError

_Result = TypeVar("_Result")
_BASE_MEMORY, _MEMORY_PER_BYTE = 3 * 2**30, 100
_BASE_SECONDS, _SECONDS_PER_BYTE = 60, 2e-6


def read_isolated(kind: str, reader: Callable[[bytes], _Result], content: bytes) -> _Result:
    """`reader(content)`; `kind` names the file in the message if the reader fails."""
    try:
        child = subprocess.run(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
            input=pickle.dumps((reader, content)),
            capture_output=True,
            check=True,
            timeout=_BASE_SECONDS + _SECONDS_PER_BYTE * len(content),
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
        )
    except subprocess.SubprocessError:
        raise damaged(kind) from None
    answer: _Result | FirthError = pickle.loads(child.stdout)
    if isinstance(answer, FirthError):
        raise answer
    return answer


def serve() -> None:
    reader, content = pickle.load(sys.stdin.buffer)
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a core dump would put the data on disk
        allowed, (_, hard) = (
            _BASE_MEMORY + _MEMORY_PER_BYTE * len(content),
            resource.getrlimit(resource.RLIMIT_DATA),
        )
        if hard == resource.RLIM_INFINITY:
            resource.setrlimit(resource.RLIMIT_DATA, (allowed, hard))
    # The readers print their complaints, which must not mix with the answer.
    pipe = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    try:
        answer = reader(content)
    except FirthError as error:
        answer = error
    with pipe:
        pickle.dump(answer, pipe)
