"""A class of visitors on loopback, over Streamlit's WebSocket protocol, with the container's limits.

python -m benchmarks.load           fifty visitors, against the floor page under the same load
python -m benchmarks.load heavy     the same, beside the largest allowed upload and power sweep
python -m benchmarks.load memory    the server's memory after 500 visits (Linux)
"""

import itertools
import random
import re
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from firth_ui.hosting.sweeper import SWEEP_SECONDS
from tests.cohorts import as_csv, simulated_cohort
from tests.harness import container_environment, running_floor, running_server
from tests.protocol import Session

VISITORS, EDITS, PAUSE_SECONDS = 50, 4, 5
VISITS = 500
ENVIRONMENT = container_environment()


def number(low, high):
    return lambda rng, _edit: str(rng.randint(low, high))


def position(low, high):
    return lambda rng, _edit: [rng.randint(low, high)]


# Where a visitor goes, what they change, and to what. Those on /data first upload 500 rows.
TABLE = ("/", "Exposed events", number(1, 200))
ROUTES = [
    TABLE,
    ("/data", "Event", lambda _rng, edit: str(edit % 2)),
    ("/power", "Risk if exposed (%)", lambda rng, _edit: f"{rng.uniform(15, 60):.1f}"),
    ("/learn?exhibit=Interval", "Events among the 20 unexposed", position(0, 10)),
    TABLE,
    ("/learn?exhibit=Pitfalls", "Exposed patients, none with the event", position(2, 60)),
]
FLOOR_ROUTES = [("/", "Count", number(1, 200))]


def arrive(url, route, seed):
    session = Session(url)
    session.open(route[0])
    if route[0] == "/data":
        session.upload("cohort.csv", as_csv(simulated_cohort(500, seed=seed)))
    return session


def edit_on_time(session, route, seed, start):
    """Each edit's wait, from when it was due, and whether it failed. Visitors are not in step."""
    rng, (_, label, value) = random.Random(seed), route
    offset, results = rng.uniform(0, PAUSE_SECONDS), []
    with session:
        for edit in range(EDITS):
            due = start + offset + edit * PAUSE_SECONDS
            time.sleep(max(due - time.monotonic(), 0))
            session.set(label, value(rng, edit))
            results.append((time.monotonic() - due, bool(session.errors)))
    return results


def largest_upload(session, file, end):
    session.open("/data")
    session.upload("largest.csv", file)
    session.set("Outcome", "died")
    predictors = [name for name in session.widgets["Predictors"].proto.options if name != "died"]
    while time.monotonic() < end:
        session.set("Predictors", predictors)
        assert not session.errors, session.errors
        predictors = [*predictors[1:], predictors[0]]


def largest_sweep(session, end):
    for size in itertools.takewhile(lambda _: time.monotonic() < end, range(2500, 0, -1)):
        session.open(f"/power?risk_exposed=50&risk_unexposed=44&fixed=Total+only&n_to={size}")
        assert not session.errors, session.errors


def classroom(name, server, routes, *, heavy=False):
    """Print a row, and return the 95th-percentile wait."""
    plan = list(zip(itertools.cycle(routes), range(VISITORS)))
    sessions = [arrive(server.url, *each) for each in plan]
    rows = int(ENVIRONMENT["FIRTH_MAX_ROWS"])
    file = heavy and as_csv(simulated_cohort(rows, int(ENVIRONMENT["FIRTH_MAX_CELLS"]) // rows - 2))
    start = time.monotonic()
    end = start + EDITS * PAUSE_SECONDS
    with Session(server.url) as one, Session(server.url) as two, ThreadPoolExecutor(VISITORS + 2) as pool:
        loads = (
            [pool.submit(largest_upload, one, file, end), pool.submit(largest_sweep, two, end)]
            if heavy
            else []
        )
        edits = [pool.submit(edit_on_time, s, *each, start) for s, each in zip(sessions, plan, strict=True)]
        waits, failures = np.concatenate([visitor.result() for visitor in edits]).T
        for load in loads:
            load.result()
    median, slow, slowest = np.percentile(waits * 1000, [50, 95, 100])
    figures = f"{failures.sum():.0f} | {median:.0f} ms | {slow:.0f} ms | {slowest:.0f} ms"
    print(f"| {name} | {len(waits)} | {figures} |", flush=True)
    return slow


def waits(*, heavy):
    print("| Load | Edits | Errors | Median wait | 95th percentile | Longest |\n|---|--:|--:|--:|--:|--:|")
    if heavy:
        with running_server(env=ENVIRONMENT) as server:
            classroom("Fifty visitors and two heavy ones", server, ROUTES, heavy=True)
        return
    with running_floor() as server:
        floor = classroom("Floor page, as Streamlit ships", server, FLOOR_ROUTES)
    with running_floor(tuned=True) as server:
        tuned = classroom("Floor page, with this app's settings", server, FLOOR_ROUTES)
    with running_server(env=ENVIRONMENT) as server:
        ours = classroom("Fifty visitors", server, ROUTES)
    print(
        f"\n95th percentile: {ours / floor:.1f}× the floor (target 3×), {ours / tuned:.1f}× the tuned floor."
    )


def memory():
    def visit(seed):
        route = ROUTES[seed % len(ROUTES)]
        with arrive(server.url, route, seed) as session:
            session.set(route[1], route[2](random.Random(seed), 0))
            assert not session.errors, session.errors

    print("| Visits so far | Resident memory once they have left |\n|--:|--:|")
    forgetful = ENVIRONMENT | {"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "1"}
    with running_server(env=forgetful) as server, ThreadPoolExecutor(4) as pool:
        for first, last in itertools.pairwise([0, 50, 50 + VISITS // 2, 50 + VISITS]):
            list(pool.map(visit, range(first, last)))
            time.sleep(SWEEP_SECONDS + 2)
            kilobytes = re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{server.pid}/status").read_text())[1]
            print(f"| {last} | {int(kilobytes) / 1024:.0f} MB |", flush=True)


if __name__ == "__main__":
    if "memory" in sys.argv:
        memory()
    else:
        waits(heavy="heavy" in sys.argv)
