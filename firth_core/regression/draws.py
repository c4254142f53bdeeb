"""A draw of logistic coefficients from about their posterior, for imputation.

It is a weighted likelihood bootstrap: the fit with a random gamma weight on each row, and on the two
half-subjects that make each slope's log-F(1, 1) prior. So it is finite under separation and collinearity,
and keeps the skewness that a normal approximation would lose.
"""

import numpy as np

from firth_core.regression.binomial import Binomial
from firth_core.regression.newton import maximize
from firth_core.regression.rows import Rows
from firth_core.types import Flags, Floats

_TOLERANCE = 1e-2  # of the log posterior: far below the spread of the draws
_LEAST_WEIGHT = 1e-3


def draw_coefficients(columns: Floats, y: Flags, random: np.random.Generator, last: Floats | None) -> Floats:
    """`columns` (terms × rows) begin with the constant. The search starts from the `last` draw."""
    k, n = columns.shape
    weights = random.standard_exponential((n,))
    prior = np.maximum(random.gamma(0.5, size=(2, k - 1)), _LEAST_WEIGHT)
    data = Binomial(Rows(columns, weights), weights * y)
    objective = data.augmented(np.eye(k)[:, 1:], prior[0], prior.sum(axis=0))
    with np.errstate(all="ignore"):
        found = maximize(objective, np.zeros((1, k)) if last is None else last[None], tolerance=_TOLERANCE)
    theta: Floats = found.checked().theta[0]
    return theta
