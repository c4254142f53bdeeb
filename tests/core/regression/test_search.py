"""The search for other maxima: on tables that hide them, and against a forced search."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import firth_core as fc
from firth_core.regression.estimate import local_maximum
from firth_core.regression.firth import Firth
from firth_core.regression.newton import maximize
from firth_core.regression.probe import unproved
from firth_core.regression.problem import prepare
from firth_core.regression.profile import infer
from tests.reference import clinics, forced


def test_a_branch_that_only_a_limit_and_a_test_meet():
    events = np.array([0, 0, 8, 5, 0, 0, 0, 0, 0, 1, 0, 0])
    sizes = np.array([13040, 32587, 1217651, 1332064, 2087, 1008, 285, 9026, 4294, 8759, 4373, 32])
    row = fc.fit(*clinics.counted(clinics.cells((2, 2, 3)), events, sizes)).summary().loc["x1"]
    assert_allclose([row.odds_ratio, row.or_lower, row.p_value], [14.1258, 1.18776, 0.0392017], rtol=1e-5)


def test_a_distant_maximum_under_complete_separation_with_large_counts():
    X, sizes = clinics.cells((2, 2, 2)), np.array([894197, 26051, 188077, 623, 296729, 2939, 13477, 233])
    model = fc.fit(*clinics.counted(X, sizes * (X.sum(axis=1) >= 2), sizes))
    assert np.exp(model.coef["x1"]) == pytest.approx(1.92376e10, rel=1e-5)


@pytest.mark.parametrize("kind", clinics.KINDS[:2] + clinics.KINDS[3:] + clinics.HARSH_KINDS)
@pytest.mark.parametrize("seed", [2, 6])
def test_a_forced_search_finds_nothing_more(kind, seed):
    arrays = clinics.problem(kind, seed)
    assert not forced.falls_short(fc.fit(*arrays), forced.summary(*arrays))


@pytest.mark.parametrize(
    ("kind", "seed"),
    [
        ("registry", 20301),
        ("registry", 31654),
        ("registry", 43818),
        ("registry", 50881),
        ("registry", 62851),
        ("registry", 63726),
        ("registry", 74427),
        ("registry", 601044),
        ("registry", 602478),
        ("sparse_table", 30749),
        ("sparse_table", 30884),
        ("sparse_table", 40304),
        ("sparse_table", 110198),
        ("sparse_table", 110541),
        ("sparse_table", 500715),
        ("sparse_table", 1200039),
        ("uneven_counts", 100013),
        ("uneven_counts", 100039),
        ("uneven_counts", 100048),
        ("uneven_counts", 1200035),
        ("overlapping", 100013),
        ("overlapping", 100103),
        ("overlapping", 110420),
        ("laboratory", 100263),
        ("laboratory", 110122),
    ],
)
def test_branches_that_are_all_but_level_or_one_of_many_or_far_away(kind, seed):
    arrays = clinics.problem(kind, seed)
    assert not forced.falls_short(fc.fit(*arrays), forced.summary(*arrays))


def test_no_climb_beats_a_maximum_that_the_bound_proves():
    proved, random = 0, np.random.default_rng(0)
    for seed in range(12):
        problem = prepare(*clinics.problem("registry", seed))
        objective = Firth(problem.likelihood)
        local = local_maximum(objective, problem.to_coef, problem.intercept_only())
        if not len(unproved(local.modes)):
            starts = local.theta + 8 * random.multivariate_normal(np.zeros(4), local.covariance, 50)
            with np.errstate(all="ignore"):
                assert maximize(objective, starts, steps=40).value.max() < local.value + 1e-6
            proved += 1
    assert proved >= 4


def test_an_estimate_that_a_constrained_fit_beats_is_an_error_and_is_not_replaced(hard_case):
    problem = prepare(*hard_case("outlier_11"))
    with np.errstate(all="ignore"):
        lower_peak = local_maximum(Firth(problem.likelihood), problem.to_coef, problem.intercept_only())
        assert (problem.to_coef @ lower_peak.theta)[1] == pytest.approx(0.015, abs=1e-3)
        with pytest.raises(fc.FirthError, match="did not converge"):
            infer(lower_peak, problem.to_coef, 1.92)


def test_a_null_fit_whose_penalty_rests_on_risks_beyond_floating_point():
    random = np.random.default_rng([3, 118])
    X = random.normal(size=(random.choice([12, 20, 30]), random.integers(2, 5))).round(2)
    y = X @ random.normal(size=X.shape[1]) > 0
    counts = np.floor(10 ** random.uniform(0, random.choice([2, 4, 6]), len(y)))
    assert 0 < fc.fit(X, y, counts).summary(guard=False).loc["x3", "p_value"] < 1e-50
