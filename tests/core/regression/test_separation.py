import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize
from scipy.special import expit, xlogy

import firth_core as fc
from tests.reference import families


def predicted_by_one_plain_program(X, y):
    rows = np.c_[np.ones(len(y)), (X - X.mean(axis=0)) / X.std(axis=0)] * (2 * y - 1)[:, None]
    n, k = rows.shape
    bounds = [(None, None)] * k + [(0, 1)] * n
    return (
        optimize.linprog(
            np.r_[np.zeros(k), -np.ones(n)], np.c_[-rows, np.eye(n)], np.zeros(n), bounds=bounds
        ).x[k:]
        > 0.5
    )


@pytest.mark.parametrize(
    ("cells", "kind", "infinite"),
    [
        ((10, 7, 0, 3), "quasi-complete", {"Intercept": -1, "x1": 1}),
        ((0, 7, 2, 3), "quasi-complete", {"x1": -1}),
        ((8, 0, 0, 8), "complete", {"Intercept": -1, "x1": 1}),
        ((1, 1, 1, 10**9), "none", {}),
    ],
)
def test_tables(cells, kind, infinite):
    found = fc.detect_separation([1, 1, 0, 0], [1, 0, 1, 0], cells)
    assert (found.kind, found.infinite) == (kind, infinite)


def test_seeded_problems_agree_with_one_plain_program():
    for name, _, frame in families.problems(range(8000, 8006)):
        X, y, weights, _ = families.arrays(frame)
        if np.ptp(y):
            assert (
                fc.detect_separation(X, y, weights).predicted == predicted_by_one_plain_program(X, y)
            ).all(), name


def test_a_combination_separates_though_neither_column_does():
    random = np.random.default_rng(0)
    X = random.normal(size=(3000, 3))
    found = fc.detect_separation(X, X[:, 0] > X[:, 1])
    assert (found.kind, found.infinite) == ("complete", {"Intercept": 0, "x1": 1, "x2": -1, "x3": 0})
    assert fc.detect_separation(X[:, :1], X[:, 0] > X[:, 1]).kind == "none"


def test_a_tie_makes_it_quasi_complete_and_a_hair_of_overlap_none():
    y = [0, 0, 0, 1, 1, 1]
    kinds = [fc.detect_separation([1, 2, 3, 3 + gap, 5, 6], y).kind for gap in (1e-6, 0, -1e-6)]
    assert kinds == ["complete", "quasi-complete", "none"]


def test_one_row_in_many_decides():
    random = np.random.default_rng(1)
    X = np.c_[random.normal(size=30_000), np.arange(30_000) % 9973 == 5]
    y = (random.random(30_000) < 0.3) & (X[:, 1] == 0)
    found = fc.detect_separation(X, y)
    assert found.infinite == {"x2": -1}
    assert (found.predicted == X[:, 1]).all()
    y[5] = True
    assert fc.detect_separation(X, y).kind == "none"


def test_a_failed_program_is_an_error_and_never_no_separation(cohort, monkeypatch):
    monkeypatch.setattr(optimize, "linprog", lambda *_, **__: optimize.OptimizeResult(status=4, x=None))
    with pytest.raises(fc.FirthError, match="could not be completed"):
        fc.detect_separation(*cohort)


def test_finite_terms_are_the_fit_to_the_overlapping_rows(cohort):
    X, y = cohort
    summary = fc.fit(X, y).maximum_likelihood().summary()
    assert summary.loc["rare", "coef"] == summary.loc["rare", "se"] == np.inf
    assert summary.loc["rare", ["ci_lower", "ci_upper", "p_value"]].isna().all()
    design, outcome = np.c_[np.ones(54), X[6:][["age", "male"]]], y[6:]
    risk = expit(design @ summary["coef"][:3])
    assert_allclose((outcome - risk) @ design, 0, atol=1e-8)
    assert_allclose(summary["se"][:3] ** 2, np.linalg.inv(design.T * risk * (1 - risk) @ design).diagonal())


def test_maximum_likelihood_diverges_step_by_step_while_firth_settles(cohort):
    model = fc.fit(*cohort)
    path, firth = model.maximum_likelihood().path, model.path()
    assert_allclose(path.coef.iloc[0], [np.log(model.events / (60 - model.events)), 0, 0, 0], atol=1e-9)
    assert_allclose(np.diff(path.coef["rare"])[-5:], 1, atol=1e-4)
    assert path.loglik[-1] == pytest.approx(model.maximum_likelihood().loglik, abs=1e-6)
    assert_allclose(firth.coef.iloc[-1], model.coef)
    assert firth.loglik[-1] == pytest.approx(model.penalized_loglik)


def test_unpenalized_profile_of_a_table_with_a_zero():
    curve = fc.fit([1, 1, 0, 0], [1, 0, 1, 0], [10, 7, 0, 3]).profile("x1")
    supremum = xlogy(10, 10 / 17) + xlogy(7, 7 / 17)
    for slope, height in curve[["coef", "unpenalized"]].to_numpy()[::10]:

        def loss(b, slope=slope):
            return 17 * np.logaddexp(0, b + slope) - 10 * (b + slope) + 3 * np.logaddexp(0, b)

        assert height == pytest.approx(-optimize.minimize_scalar(loss).fun - supremum, abs=1e-6)
