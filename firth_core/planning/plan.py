"""A whole plan: the required size for every test, and power over a range of sizes."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from firth_core.errors import FirthError
from firth_core.planning.asymptotic import FORMULA_OF, asymptotic_power, asymptotic_size
from firth_core.planning.exact import exact_power, exact_work
from firth_core.planning.required import required_size, search_work
from firth_core.planning.study import MAX_SIZE, TESTS, Method, Study, Test, checked_sizes
from firth_core.types import Floats, Ints, Progress

INTERACTIVE_WORK = 1e7
"""The most `search_work` that someone at a screen is asked to wait for."""

FORMULA_COLUMNS: dict[Test, str] = {
    "pearson": "formula_pearson",
    "likelihood_ratio": "formula_likelihood_ratio",
}

_ROUND_SIZES: list[int] = [digits * 10**power for power in range(1, 8) for digits in range(10, 101, 5)]
_MOST_POINTS, _FEWEST_POINTS, _RANDOM_CURVE_WORK = 100, 15, 1e5


@dataclass(frozen=True)
class Requirement:
    """One test's required size, with its power, true type I error and chance of a zero cell there.

    In the random design the group sizes are those expected. `formula_n` is the asymptotic method's answer.
    """

    test: Test
    n: int
    exposed: int
    unexposed: int
    power: float
    type_one_error: float
    zero_cell: float
    formula_n: int


@dataclass(frozen=True)
class Plan:
    study: Study
    target: float
    method: Method
    required: dict[Test, Requirement]


@lru_cache(maxsize=16)
def exact_limit(study: Study) -> int:
    """The round size up to which exact results come quickly enough for a page."""
    return _ROUND_SIZES[
        bisect_right(_ROUND_SIZES, INTERACTIVE_WORK, 1, key=lambda n: search_work(study, n)) - 1
    ]


def interactive_method(study: Study, target: float) -> Method:
    """Exact, unless the formula expects a size past `exact_limit`."""
    largest = max(required_size(study, target, test, "asymptotic") for test in FORMULA_COLUMNS)
    return "exact" if largest <= exact_limit(study) else "asymptotic"


def requirement(
    study: Study, target: float, test: Test, method: Method, progress: Progress | None = None
) -> Requirement:
    n = required_size(study, target, test, method, progress)
    exposed = int(study.exposed_size(n))
    power, type_one_error = (
        float(_power(truth, np.array([n]), [test], method)[0, 0]) for truth in (study, study.without_effect())
    )
    zero_cell, formula_n = (
        float(study.zero_cell_probability(n)),
        math.ceil(asymptotic_size(study, target, test)),
    )
    return Requirement(test, n, exposed, n - exposed, power, type_one_error, zero_cell, formula_n)


def plan_study(study: Study, target: float, method: Method, tests: Sequence[Test] = TESTS) -> Plan:
    return Plan(study, target, method, {test: requirement(study, target, test, method) for test in tests})


def curve_sizes(plan: Plan, low: int | None = None, high: int | None = None) -> Ints:
    """Sizes to draw, the required ones among them. An end that is not given is chosen to suit the plan."""
    needed = np.array([row.n for row in plan.required.values()])
    if high is None:
        reach = 1.4 * max(needed.max(), low or 0, 10)
        unit = 10 ** math.floor(math.log10(reach / 2))
        high = min(math.ceil(reach / unit) * unit, MAX_SIZE)
    if low is None:
        low = max(min(high // 10, needed.min()), 2)
    if low >= high:
        raise FirthError(f"The range of n runs from {low:,} to {high:,}. Make its end larger than its start.")
    points = _MOST_POINTS
    if plan.study.design == "random":  # each point costs more, and the curve is smoother the larger n is
        affordable = _RANDOM_CURVE_WORK / exact_work(plan.study, checked_sizes(high))
        points = int(np.clip(affordable, _FEWEST_POINTS, _MOST_POINTS))
    grid = np.linspace(low, high, points).round()
    return checked_sizes(np.union1d(grid, needed[(low <= needed) & (needed <= high)]))


def power_table(study: Study, sizes: Ints, method: Method, tests: Sequence[Test] = TESTS) -> pd.DataFrame:
    """One row a size: the group sizes, each test's power, and the chance of a zero cell."""
    exposed = study.exposed_size(sizes)
    return pd.DataFrame(
        {"n": sizes, "exposed": exposed, "unexposed": sizes - exposed}
        | dict(zip(tests, _power(study, sizes, tests, method), strict=True))
        | {"zero_cell": study.zero_cell_probability(sizes)}
    )


def power_curves(
    study: Study, sizes: Ints, tests: Sequence[Test] = TESTS, progress: Progress | None = None
) -> pd.DataFrame:
    """The exact `power_table`, NaN past `exact_limit`, and at every size the tests' FORMULA_COLUMNS."""
    curves = power_table(study, sizes, "asymptotic", tests)
    formulas = {FORMULA_COLUMNS[FORMULA_OF[test]]: curves[test].to_numpy() for test in tests}
    within = sizes <= exact_limit(study)
    exact = np.full((len(tests), sizes.size), np.nan)
    exact[:, within] = exact_power(study, sizes[within], tests, progress)
    return curves.assign(**dict(zip(tests, exact, strict=True)), **formulas)


def _power(study: Study, sizes: Ints, tests: Sequence[Test], method: Method) -> Floats:
    if method == "exact":
        return exact_power(study, sizes, tests)
    return np.array([asymptotic_power(study, sizes, test) for test in tests])
