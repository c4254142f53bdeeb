"""The log-F prior, contrasts, and an objective of another kind: right answers and defining equations."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import brentq
from scipy.special import expit, log_expit

import firth_core as fc
from firth_core.regression import profile_cutoff
from firth_core.regression.estimate import estimate
from firth_core.regression.fitted import working
from firth_core.regression.objective import Evaluation, Objective
from firth_core.regression.profile import infer
from firth_core.regression.rows import Rows
from tests.reference import families

CASES = json.loads((families.HARD_CASES.parent / "extensions.json").read_text())
FIELDS = ["coef", "ci_lower", "ci_upper", "p_value"]


def each_case(kind):
    return pytest.mark.parametrize("case", [case for case in CASES if case["kind"] == kind])


@each_case("log_f")
def test_log_f_agrees_with_the_reference(case):
    summary = fc.fit(case["X"], case["y"], log_f=case["m"]).summary()
    assert_allclose(summary[FIELDS].T, [case[field] for field in FIELDS], atol=2e-6)


@pytest.mark.parametrize("m", [0.5, 1, 2, 50])
@pytest.mark.parametrize("unit", [1e-8, 1, 1e8])
def test_log_f_solves_its_score_equation_in_any_unit(cohort, m, unit):
    X, y = cohort
    X["age"] *= unit
    counts, offset = 1 + np.arange(len(y)) % 3, np.linspace(-1, 1, len(y))
    model = fc.fit(X, y, counts, offset, log_f=m)
    design, b = np.c_[np.ones(len(y)), X], model.coef.to_numpy()
    eta, summary = design @ b + offset, model.summary()
    score = design.T @ (counts * (y - expit(eta))) + np.r_[0, m * (0.5 - expit(b[1:]))]
    assert_allclose(score * summary["se"], 0, atol=1e-6)
    prior = m / 2 * (log_expit(b[1:]) + log_expit(-b[1:])).sum()
    assert model.penalized_loglik == pytest.approx(counts @ log_expit((2 * y - 1) * eta) + prior)
    assert (summary["ci_lower"] < b).all()
    assert (b < summary["ci_upper"]).all()


def test_a_log_f_model_answers_the_other_questions(cohort):
    model, firth = fc.fit(*cohort, log_f=1), fc.fit(*cohort)
    assert model.separation() == firth.separation()
    assert_allclose(model.maximum_likelihood().coef, firth.maximum_likelihood().coef, rtol=1e-6)
    assert model.joint_test("rare").p_value == pytest.approx(model.summary().loc["rare", "p_value"])
    assert_allclose(model.path().coef.iloc[-1], model.coef)
    assert model.predict(cohort[0]).sum() == pytest.approx(cohort[1].sum())
    curve, row = model.profile("rare"), model.summary().loc["rare"]
    assert np.interp(row.ci_upper, curve["coef"], curve["penalized"]) == pytest.approx(-1.92073, abs=1e-5)
    with pytest.raises(fc.FirthError, match="log-F prior instead"):
        model.flac()


@pytest.mark.parametrize("m", [0, -1, np.nan, np.inf, True, "1"])
def test_a_prior_needs_positive_degrees_of_freedom(cohort, m):
    with pytest.raises(fc.FirthError, match="log_f"):
        fc.fit(*cohort, log_f=m)


@each_case("contrast")
def test_contrast_agrees_with_the_reference(case):
    row = fc.fit(case["X"], case["y"]).contrast(case["contrast"])
    assert_allclose(row[FIELDS].astype(float), [case[field] for field in FIELDS], atol=2e-6)


@pytest.mark.parametrize("name", ["outlier_11", "complete_08", "rare_levels_04", "offsets_09"])
def test_a_contrast_is_a_coefficient_of_the_recoded_design(name, hard_case):
    X, *rest = hard_case(name)
    row = fc.fit(X, *rest).contrast({1: 1, 2: -2}, 0.9)
    X = X.copy()
    X[:, 1] += 2 * X[:, 0]
    assert_allclose(row.astype(float), fc.fit(X, *rest).summary(0.9).iloc[1].astype(float), rtol=1e-4)


def test_contrasts_follow_the_guard():
    model = fc.fit([[1, 0], [0, 1], [0, 1], [0, 0], [0, 0]], [0, 1, 0, 1, 0], [10, 20, 99_980, 30, 1000])
    guarded, textbook = (model.contrast({"x1": 1, "x2": -1}, guard=guard) for guard in (True, False))
    assert guarded["against_data"]
    assert (guarded["or_lower"], guarded["p_value"]) == (0, pytest.approx(0.94957, abs=1e-5))
    assert textbook["p_value"] < 0.05
    assert model.contrasts([{"x2": 1}, {"x1": 1, "x2": -1}])["against_data"].tolist() == [False, True]


@pytest.mark.parametrize("weights", [{}, {"age": 0}, {"age": np.nan}, {"age": "a"}, {"weight": 1}, ["age"]])
def test_a_meaningless_contrast_is_refused(cohort, weights):
    with pytest.raises(fc.FirthError):
        fc.fit(*cohort).contrast(weights)


class PoissonRate(Objective):
    """Jeffreys' penalty for no events in one unit of time, with the information for a curvature."""

    def evaluate(self, theta, exact=False):
        rate = np.exp(theta)
        value, information = (theta / 2 - rate)[:, 0], rate[:, :, None]
        return Evaluation(value, 0.5 - rate, information, information, np.ones(len(theta)), 1 / rate[:, 0])


def test_an_objective_needs_only_its_evaluation():
    found = estimate(PoissonRate(Rows(np.ones((1, 1)), np.ones(1))), np.eye(1), np.array([3.0]))
    with working(None, 1):
        limits, statistics = infer(found, np.eye(1), profile_cutoff(0.95))

    def above_cut(b):
        return b / 2 - np.exp(b) - found.value + profile_cutoff(0.95)

    assert found.theta == pytest.approx(np.log(0.5))
    assert_allclose(limits.ravel(), [brentq(above_cut, -20, -1), brentq(above_cut, 0, 5)], atol=1e-6)
    assert statistics == pytest.approx(2 * (found.value + 1))


def test_a_numpy_integer_names_a_term(cohort):
    model = fc.fit(*cohort)
    assert model.summary(terms=np.int64(1)).equals(model.summary(terms=1))
    assert model.joint_test(np.int64(1)) == model.joint_test([1])


@pytest.mark.parametrize("question", ["maximum_likelihood", "path"])
def test_editing_an_answer_does_not_change_the_next(cohort, question):
    ask = getattr(fc.fit(*cohort), question)
    before = ask().coef.copy()
    edited = ask().coef
    edited.iloc[0] = 99.0
    assert ask().coef.equals(before)
