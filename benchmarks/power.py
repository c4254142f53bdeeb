"""Exact power against a loop over SciPy's tests, and the cost of curves and searches.

Run from the project's root: python -m benchmarks.power
"""

import time
import timeit
import tracemalloc
from functools import partial

import numpy as np

import firth_core as fc
from firth_core.planning.study import TESTS
from tests.core.planning.every_table import looped_power

CURVE = np.arange(20, 2001, 20)
WORKLOADS = {
    "100-point curve to n = 2,000, 50% against 44%": partial(fc.power, 0.5, 0.44, CURVE),
    "n = 100,000, 5 against 1 in 10,000": partial(fc.power, 5e-4, 1e-4, 100_000),
    "The same with random group sizes": partial(fc.power, 5e-4, 1e-4, 100_000, design="random"),
    "Required n, 25% against 1%": partial(fc.sample_size, 0.25, 0.01),
    "Required n, 30% against 25%": partial(fc.sample_size, 0.3, 0.25),
    "Required n, 5 against 1 in 10,000": partial(fc.sample_size, 5e-4, 1e-4),
}


def best_seconds(work, repeat):
    return min(timeit.repeat(work, number=1, repeat=repeat))


def against_scipy():
    print("| Test, n = 180 | SciPy loop | Exact sum | Ratio | Difference |\n|---|--:|--:|--:|--:|")
    for test in TESTS:
        start = time.perf_counter()
        expected = looped_power(0.4, 0.2, 180, test=test)
        slow = time.perf_counter() - start
        ours = partial(fc.power, 0.4, 0.2, 180, test=test)
        difference = abs(ours() - expected)
        if difference > 1e-9:
            raise SystemExit(f"{test}: the answers differ by {difference:g}")
        fast = best_seconds(ours, 20)
        print(f"| {test} | {slow:.1f} s | {1e3 * fast:.2f} ms | {slow / fast:,.0f}× | {difference:.0e} |")


def workloads():
    print("\n| Workload, all four tests | Time | Peak memory |\n|---|--:|--:|")
    for name, call in WORKLOADS.items():

        def work(call=call):
            return [call(test=test) for test in TESTS]

        seconds = best_seconds(work, 3)
        tracemalloc.start()
        work()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(f"| {name} | {1e3 * seconds:.0f} ms | {peak / 1e6:.1f} MB |")


def look_ahead(designs=300):
    """Does power ever fall below the target at a size that the search did not check?"""
    rng = np.random.default_rng(0)
    failures = 0
    for _ in range(designs):
        low = rng.choice([0, 10 ** rng.uniform(-3, -0.3)])
        risks = low + rng.uniform(0.1, 0.49), low
        target = rng.choice([0.5, 0.8, 0.9, 0.95])
        options = {"exposed_share": rng.choice([0.5, 2 / 3, 0.25, 0.9, 0.05]), "test": rng.choice(TESTS)}
        n = fc.sample_size(*risks, target, **options)
        failures += fc.power(*risks, np.arange(n, 2 * n + 100), **options).min() < target
    print(
        f"\nPower dips again between the required n and 2n + 100 in {failures} of {designs} random designs."
    )


if __name__ == "__main__":
    against_scipy()
    workloads()
    look_ahead()
