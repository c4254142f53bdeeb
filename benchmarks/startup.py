"""Time from starting a command to its first result: `python -m benchmarks.startup`."""

import statistics
import subprocess
import sys
import time
from functools import partial

from tests.harness import ROOT, Visitor, chromium, free_port, running_floor, running_server

FIRTH = [sys.executable, "-c", "from firth_ui.cli import main; main()"]  # what the `firth` script runs
ROUNDS = 5


def first_result(browser, start_server):
    """Seconds until a new browser shows the whole first page, charts included."""
    port = free_port()
    visitor = Visitor(browser, f"http://127.0.0.1:{port}")
    start = time.time()
    with start_server(port=port):
        drawn = visitor.open().evaluate("performance.timeOrigin + window.lastPaint") / 1000
        visitor.close()
    return drawn - start


def duration(command):
    start = time.perf_counter()
    subprocess.run(command, cwd=ROOT, check=True, capture_output=True)
    return time.perf_counter() - start


def compare(name, measure, subject, floor, target):
    rounds = [(measure(subject), measure(floor)) for _ in range(ROUNDS)]
    ours, least = map(statistics.median, zip(*rounds, strict=True))
    print(f"| {name} | {ours:.2f} s | {least:.2f} s | {ours / least:.2f}× | {target}× |", flush=True)


def main():
    print("| Start | Median | Floor | Ratio | Target |\n|---|--:|--:|--:|--:|")
    with chromium() as browser:
        compare(
            "`firth` to the first result in Chromium",
            partial(first_result, browser),
            partial(running_server, [*FIRTH, "--no-browser"]),
            running_floor,
            target=2,
        )
    libraries = [sys.executable, "-c", "import numpy, pandas, scipy.special"]
    compare("`firth table 10 7 0 3`", duration, [*FIRTH, "table", "10", "7", "0", "3"], libraries, target=1.5)


if __name__ == "__main__":
    main()
