import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import root
from scipy.special import expit

import firth_core as fc


def test_flic_keeps_the_slopes_and_matches_the_event_rate(cohort):
    X, y = cohort
    offset = np.linspace(-1, 1, 60)
    model = fc.fit(X, y, offset=offset)
    assert_allclose(model.flic()[1:], model.coef[1:])
    assert model.predict(X, offset).mean() == pytest.approx(y.mean())


def test_flac_is_maximum_likelihood_on_the_augmented_data(cohort):
    X, y = cohort
    model, design = fc.fit(X, y), np.c_[np.ones(60), X]
    risk = expit(design @ model.coef)
    leverages = np.square(np.linalg.qr(design * np.sqrt(risk * (1 - risk))[:, None])[0]).sum(axis=1)
    augmented = np.c_[np.tile(design, (3, 1)), np.arange(180) >= 60]
    outcome, weights = np.r_[y, y, 1 - y], np.r_[np.ones(60), leverages / 2, leverages / 2]
    solution = root(lambda b: (weights * (outcome - expit(augmented @ b))) @ augmented, np.r_[model.coef, 0])
    assert_allclose(model.flac(), solution.x[:4], rtol=1e-6)
    assert model.predict(X, method="flac").mean() == pytest.approx(y.mean())


@pytest.mark.parametrize("cells", [(0, 12, 3, 200), (1, 1000, 0, 1000), (10**6, 0, 0, 10**9)])
def test_rare_events_are_predicted_at_their_true_rate(cells):
    model = fc.fit([1, 1, 0, 0], [1, 0, 1, 0], cells)
    for method in ("flic", "flac"):
        assert model.predict([1, 1, 0, 0], method=method) @ cells == pytest.approx(cells[0] + cells[2])


def test_new_rows_are_matched_by_name_or_position(cohort):
    X, y = cohort
    model = fc.fit(X, y)
    expected = expit(model.coef @ [1, 70, 1, 0])
    assert model.predict([70, 1, 0], method="firth") == pytest.approx([expected])
    assert_allclose(
        model.predict(X[["rare", "age", "male"]].assign(other="text")), model.predict(X.to_numpy())
    )
    with pytest.raises(fc.FirthError, match="lack “age”"):
        model.predict(X[["male", "rare"]])
    with pytest.raises(fc.FirthError, match="offset"):
        fc.fit(X, y, offset=X["age"] / 100).predict(X)
