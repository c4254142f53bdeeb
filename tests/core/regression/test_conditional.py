"""The conditional likelihood against its definition: a sum over the subsets of each set."""

import json
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, stats
from scipy.special import log_expit, logsumexp

import firth_core as fc
from firth_core.regression.conditional import sets
from firth_core.regression.conditional.likelihood import Conditional, PenalizedConditional
from firth_core.regression.conditional.pairs import pair_likelihood
from tests.reference import families, forced, matched

CASES = json.loads((Path(families.__file__).parent / "extensions.json").read_text())
NUMBERS = ["coef", "ci_lower", "ci_upper", "p_value"]


def by_enumeration(X, y, strata, b, offset=0.0):
    """The conditional log-likelihood and its information."""
    value, information, eta = 0.0, 0.0, X @ b + offset
    for label in np.unique(strata):
        (rows,) = np.nonzero(strata == label)
        subsets = np.array(list(combinations(rows, int(y[rows].sum()))), int)
        logs, sums = eta[subsets].sum(axis=1), X[subsets].sum(axis=1)
        chance = np.exp(logs - logsumexp(logs))
        centred = sums - chance @ sums
        value += eta[rows] @ y[rows] - logsumexp(logs)
        information += (centred.T * chance) @ centred
    return value, information


def penalized(X, y, strata, b, offset=0.0):
    value, information = by_enumeration(X, y, strata, b, offset)
    return value + np.linalg.slogdet(information)[1] / 2


def study(seed, count=12, largest=7):
    """Simulated sets of mixed sizes and numbers of cases, some with one outcome only."""
    random = np.random.default_rng(seed)
    strata = np.arange(count).repeat(random.integers(1, largest + 1, count))
    X = np.c_[random.random(len(strata)) < 0.3, random.normal(size=len(strata))]
    y = X @ [2, 0.7] + random.normal(size=count)[strata] + random.logistic(size=len(strata)) > 1
    return X, y.astype(float), strata


@pytest.mark.parametrize("case", [case for case in CASES if case["kind"] == "conditional"])
def test_reference_answers(case):
    summary = fc.fit(case["X"], case["y"], strata=case["strata"]).summary(guard=False)
    assert_allclose(summary[NUMBERS].T, [case[name] for name in NUMBERS], atol=1e-5)


@pytest.mark.parametrize("seed", range(4))
def test_the_estimate_limits_and_test_meet_their_defining_equations(seed):
    X, y, strata = study(seed)
    offset = np.sin(np.arange(len(y)))
    model = fc.fit(X, y, offset=offset, strata=strata)
    row, b = model.summary(guard=False).iloc[0], model.coef.to_numpy()

    def height(*b):
        return penalized(X, y, strata, np.array(b), offset)

    def profile(held):
        return -optimize.minimize_scalar(lambda free: -height(held, free), (b[1] - 0.1, b[1])).fun

    assert model.penalized_loglik == pytest.approx(height(*b), abs=1e-9)
    assert_allclose(optimize.approx_fprime(b, lambda b: height(*b), 1e-7), 0, atol=1e-5)
    assert row["se"] ** 2 == pytest.approx(np.linalg.inv(by_enumeration(X, y, strata, b, offset)[1])[0, 0])
    falls = [2 * (height(*b) - profile(held)) for held in (row["ci_lower"], row["ci_upper"], 0)]
    assert_allclose(falls, stats.chi2.isf([0.05, 0.05, row["p_value"]], 1), rtol=1e-5)
    assert model.joint_test().statistic == pytest.approx(2 * (height(*b) - height(0, 0)))
    assert (model.sets, model.n) == (12, len(y))
    assert model.informative_sets == (pd.Series(y).groupby(strata).nunique() == 2).sum()


@pytest.mark.parametrize(
    "cells", [(3, 40, 9, 35), (0, 300, 14, 280), (150, 150, 90, 210), (2216, 26795, 2103, 26936)]
)
def test_a_large_set_is_the_noncentral_hypergeometric(cells):
    a, b, c, d = cells
    model = fc.fit([1, 1, 0, 0], [1, 0, 1, 0], cells, strata=[0] * 4)
    counts = np.arange(max(0, a - d), min(a + b, a + c) + 1)
    central = stats.hypergeom.logpmf(counts, sum(cells), a + b, a + c)

    def height(slope):
        logs = central + (counts - a) * slope
        chance = np.exp(logs - logsumexp(logs))
        return np.log(chance @ (counts - chance @ counts) ** 2) / 2 - logsumexp(logs)

    row = model.summary().iloc[0]
    assert row["coef"] == pytest.approx(optimize.minimize_scalar(lambda b: -height(b), (-1, 0)).x, abs=1e-5)
    falls = [2 * (height(row["coef"]) - height(row[limit])) for limit in ("ci_lower", "ci_upper")]
    assert_allclose(falls, stats.chi2.isf(0.05, 1), rtol=1e-5)


@pytest.mark.parametrize("cells", [(1, 10**9, 10**5, 10**5), (10**9, 10**9, 0, 1000), (7, 7, 10**9, 10**5)])
def test_with_counts_of_a_billion_conditioning_changes_little(cells):
    within = fc.fit([1, 1, 0, 0], [1, 0, 1, 0], cells, strata=[0] * 4).summary(guard=False).iloc[0]
    plain = fc.fit([1, 1, 0, 0], [1, 0, 1, 0], cells).summary(guard=False).iloc[1]
    assert_allclose(within[NUMBERS[:3]].astype(float), plain[NUMBERS[:3]].astype(float), atol=0.01)


def test_a_centre_of_300_different_patients_agrees_with_the_recursion():
    random = np.random.default_rng(0)
    x = random.normal(size=300) * 2
    y = x + random.logistic(size=300) > 0.5
    ml = fc.fit(x, y, strata=np.zeros(300)).maximum_likelihood()
    eta, sums = x * ml.coef.item(), np.r_[0.0, np.full(y.sum(), -np.inf)]
    for value in eta:
        sums[1:] = np.logaddexp(sums[1:], sums[:-1] + value)
    assert ml.loglik == pytest.approx(eta @ y - sums[-1], abs=1e-9)


def test_pairs_add_a_half_to_each_kind_of_discordant_pair():
    exposed = [(1, 0)] * 7 + [(1, 1)] * 4 + [(0, 0)] * 5
    model = fc.fit(np.ravel(exposed), [1, 0] * 16, strata=np.arange(16).repeat(2))
    assert model.summary()["odds_ratio"].item() == pytest.approx(7.5 / 0.5)
    assert model.separation().kind == "quasi-complete"
    assert model.separation().predicted.tolist() == [True] * 14 + [False] * 18
    assert model.maximum_likelihood().coef.item() == np.inf
    assert_allclose(np.diff(model.maximum_likelihood().path.coef["x1"])[-3:], 1, atol=1e-4)
    assert model.path().coef["x1"].iloc[-1] == pytest.approx(np.log(15))
    assert model.profile("x1")["unpenalized"].is_monotonic_increasing


def test_counts_order_labels_units_and_a_shift_for_each_set_change_nothing():
    X, y, strata = study(5)
    counts = 1 + np.arange(len(y)) % 3
    expected = fc.fit(X, y, counts, strata=strata).summary()
    order = np.random.default_rng(0).permutation(np.arange(len(y)).repeat(counts))
    moved = X * [1, 1e4] + 100 * strata[:, None]
    found = fc.fit(moved[order], y[order], strata=[f"set {label}" for label in strata[order]]).summary()
    assert_allclose(found[NUMBERS[:3]].to_numpy() * [[1], [1e4]], expected[NUMBERS[:3]], rtol=1e-5)
    assert_allclose(found["p_value"], expected["p_value"], rtol=1e-5)


def test_separation_agrees_with_one_program_on_all_pairs():
    kinds = set()
    for seed in range(40):
        X, y, strata = study(seed, count=5, largest=9)
        X[:, 1] = X[:, 1].round()
        pairs = [(i, j) for i, j in product(*map(np.flatnonzero, (y, 1 - y))) if strata[i] == strata[j]]
        rows = np.array([X[i] - X[j] for i, j in pairs])
        if np.linalg.matrix_rank(rows) == 2:
            n = len(rows)
            bounds = [(None, None)] * 2 + [(0, 1)] * n
            best = optimize.linprog(
                np.r_[0, 0, -np.ones(n)], np.c_[-rows, np.eye(n)], np.zeros(n), bounds=bounds
            )
            apart = best.x[2:] > 0.5
            expected = np.isin(np.arange(len(y)), pairs) & ~np.isin(
                np.arange(len(y)), np.array(pairs)[~apart]
            )
            found = fc.fit(X, y, strata=strata).separation()
            assert found.kind == ("complete" if apart.all() else "quasi-complete" if apart.any() else "none")
            assert (found.predicted == expected).all()
            kinds.add(found.kind)
    assert len(kinds) == 3


def test_maximum_likelihood_of_the_finite_term_is_its_limit():
    X, y, strata = study(1, count=30)
    X[:, 0] *= y
    ml = fc.fit(X, y, strata=strata).maximum_likelihood()
    best = optimize.minimize_scalar(lambda b: -by_enumeration(X, y, strata, np.array([40, b]))[0])
    assert_allclose(ml.coef, [np.inf, best.x], rtol=1e-6)
    assert ml.se["x2"] ** -2 == pytest.approx(by_enumeration(X, y, strata, np.array([40, best.x]))[1][1, 1])


def test_the_guard_and_no_information_hold_within_sets():
    rare = fc.fit([1, 0, 0] * 2, [0, 1, 0] * 2, [5, 10, 49_990] * 2, strata=[0, 0, 0, 1, 1, 1]).summary()
    assert (rare["or_lower"].item(), rare["against_data"].item()) == (0, True)
    assert rare["p_value"].item() > 0.9
    levels = fc.fit([[0, 0], [1, 0], [0, 1], [0, 1]], [0, 0, 0, 1], [5000, 5, 90, 10], strata=[0] * 4)
    assert levels.summary()["p_value"].isna().tolist() == [True, False]


def test_a_log_f_prior_replaces_the_penalty():
    X, y, strata = study(2)

    def loss(b):
        return -by_enumeration(X, y, strata, b)[0] - (log_expit(b) + log_expit(-b)).sum()

    assert_allclose(fc.fit(X, y, strata=strata, log_f=2).coef, optimize.minimize(loss, [0, 0]).x, atol=1e-4)


def test_what_cannot_be_answered_is_refused_with_the_reason(monkeypatch):
    X, y, strata = study(3)
    model = fc.fit(X, y, strata=strata)
    for attempt, reason in (
        (lambda: model.predict(X), "no risks"),
        (lambda: fc.fit(np.c_[X, strata % 2], y, strata=strata), "“x3” does not vary within"),
        (lambda: fc.fit(np.c_[X, X[:, 0] + strata], y, strata=strata), "collinear"),
        (lambda: fc.fit(X, y, strata=y), "No set has subjects both"),
        (lambda: fc.fit(X, y, np.full(len(y), 0.5), strata=strata), "whole number"),
        (lambda: fc.fit(X, y, strata=[None, *strata[1:]]), "row 1 has none"),
        (lambda: fc.fit(X, y, strata=strata[1:]), "one label for each"),
        (lambda: fc.fit(X, y, strata=strata, cluster=strata), "no sound method"),
    ):
        with pytest.raises(fc.FirthError, match=reason):
            attempt()
    monkeypatch.setattr(sets, "MOST_CELLS", 10)
    with pytest.raises(fc.FirthError, match="limit is 10 rows times terms"):
        fc.fit(X, y, strata=strata)


def test_a_sign_that_is_open_within_sets_alone_keeps_its_numbers():
    X = np.array([[1, 1], [0, 0], [11, 0], [10, 1], [6, 1], [5, 1], [3, 0], [2, 0]], float)
    model = fc.fit(X, [1, 0] * 4, strata=np.arange(4).repeat(2))
    assert model.separation().infinite == {"x1": 1, "x2": 0}
    assert not model.summary()["against_data"].any()


def of_cases_and_controls(*sets):
    rows = [(x, y, label) for label, groups in enumerate(sets) for y in (1, 0) for x in groups[1 - y]]
    x, y, strata = np.array(rows).T
    return x[:, None], y, strata


SKEWED = [
    of_cases_and_controls(
        ([1, 1.8, 0.6, 10.6, 23.3, 0.5], [0.1]),
        ([4.1, 12.5, 1.4], [0.8, 1.9, 0.6]),
        ([14.6, 92.5], [0.7, 2.1, 0.2, 0.4, 0.8]),
    ),
    of_cases_and_controls(
        ([3.7], [0.7, 2.1, 3.8]),
        ([0.8], [1.6, 1.5, 3.6]),
        ([11.3], [3.3, 4.1]),
        ([5, 1.8], [0.3]),
        ([3.3, 0.5, 0.3, 0.7], [0.1]),
        ([25.3], [0.3]),
    ),
    of_cases_and_controls(
        ([3.8, 105.1, 0.6, 0.3], [0.2, 3]), ([6.1], [7.1, 1.1, 0.1, 0.7, 0.2]), ([0.7], [0.2, 0.4])
    ),
    of_cases_and_controls(([1.4], [0.2, 0.5, 0.3]), ([17.7], [0.3, 0.6, 0.4, 0.8, 3.2, 1])),
    *(matched.problem("one_predictor", seed) for seed in (1042, 1069, 1155, 1179, 1666)),
]


@pytest.mark.parametrize(("X", "y", "strata"), SKEWED)
def test_no_point_of_a_grid_beats_the_estimate_or_its_limits_in_any_row_order(X, y, strata):
    grid = np.sinh(np.linspace(-7, 7, 301)) / (20 * X.std())
    with np.errstate(all="ignore"):
        heights = np.array([penalized(X, y, strata, b) for b in grid[:, None]])
    for seed in range(3):
        order = np.random.default_rng(seed).permutation(len(y))
        model = fc.fit(X[order], y[order], strata=strata[order])
        row, within = model.summary(guard=False).iloc[0], grid[heights > model.penalized_loglik - 1.9207]
        assert heights.max() < model.penalized_loglik + 1e-9
        assert row.ci_lower < within.min()
        assert within.max() < row.ci_upper


@pytest.mark.parametrize(("kind", "seed"), [("few_sets", 0), ("few_sets", 1), ("case_control", 75)])
def test_a_forced_search_finds_nothing_more_within_sets(kind, seed):
    X, y, strata = matched.problem(kind, seed)
    assert not forced.falls_short(fc.fit(X, y, strata=strata), forced.summary(X, y, strata=strata))


def test_sets_with_one_case_agree_with_their_mirror_images_which_have_one_control():
    X, y, strata = matched.problem("case_control", 2)
    counts, offset = np.where(y, 1, 1 + np.arange(len(y)) % 3), np.sin(np.arange(len(y)))
    model, mirror = (
        fc.fit(X, y, counts, offset, strata=strata),
        fc.fit(-X, 1 - y, counts, -offset, strata=strata),
    )
    assert model.penalized_loglik == pytest.approx(mirror.penalized_loglik, abs=1e-9)
    assert_allclose(model.summary()[NUMBERS], mirror.summary()[NUMBERS], atol=1e-5)


def test_pairs_have_the_penalized_likelihood_of_their_definition():
    X, strata = np.random.default_rng(0).normal(size=(24, 2)), np.arange(24) // 2
    y, offset = np.arange(24) % 2, np.sin(np.arange(24))
    model = fc.fit(X, y, offset=offset, strata=strata)
    best = optimize.minimize(lambda b: -penalized(X, y, strata, b, offset), np.zeros(2), tol=1e-9)
    assert_allclose([*model.coef, model.penalized_loglik], [*best.x, -best.fun], atol=1e-5)


def test_far_points_whose_information_is_rounding_error_have_no_value():
    for seed in range(12):
        X, y, strata = matched.problem("few_sets", seed)
        prepared = sets.prepare_sets(X, y, None, None, strata)
        far = np.random.default_rng(seed).normal(size=(200, X.shape[1])) * 1000
        with np.errstate(all="ignore"):
            likelihood = Conditional(tuple(prepared.blocks()), pair_likelihood(prepared))
            here = PenalizedConditional(likelihood).evaluate(far)
        assert (np.linalg.eigvalsh(here.information[here.value > -np.inf]) > 0).all()


def test_maximum_likelihood_is_reached_where_the_sets_are_all_but_separated():
    X, y, strata = of_cases_and_controls(([1], [0, 0]), ([0], [1e-11, 1e-11]))
    root = optimize.brentq(lambda b: 2 / (np.exp(b) + 2) - 1e-11 * 2 / (np.exp(-1e-11 * b) + 2), 0, 50)
    assert fc.fit(X, y, strata=strata).maximum_likelihood().coef.item() == pytest.approx(root, abs=0.01)


def test_strata_may_be_a_table_of_one_column():
    X, y, strata = study(0)
    assert_allclose(fc.fit(X, y, strata=pd.DataFrame(strata)).coef, fc.fit(X, y, strata=strata).coef)


@pytest.mark.parametrize("seed", [7, 36])
def test_several_far_values_in_one_set_do_not_hide_the_effect_of_the_rest(seed):
    X, y, strata = matched.problem("far_values", seed)
    assert fc.fit(X, y, strata=strata).penalized_loglik > penalized(X, y, strata, np.array([0.1, 0.5]))


def test_a_limit_within_centres_lies_on_a_branch_that_no_probe_reaches():
    """The value is that of the forced search."""
    X, y, strata = matched.problem("centres", 1400013)
    assert fc.fit(X, y, strata=strata).summary().loc["x1", "ci_upper"] == pytest.approx(0.254011, abs=2e-6)
