"""What the solver, the limits, the tests and the curves need to know of a function to maximize.

Everything works on a *stack*: θ has one row of k coefficients for each *member*, and so has each result.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from firth_core.regression.matrices import invert
from firth_core.regression.rows import Rows
from firth_core.types import Floats, Ints

CONCAVE_VARIANCE = 2.0  # Firth's objective is concave where no linear predictor has a larger variance
_FEWEST_STEPS, _MOST_STEPS = 8, 40


class Evaluation(NamedTuple):
    value: Floats
    gradient: Floats
    curvature: Floats
    """Minus the Hessian, or an approximation of it."""
    information: Floats
    curvature_error: Floats | None
    """Roughly the relative error of an approximate curvature; None if it is exact."""
    largest_variance: Floats
    """Of any row's linear predictor. Other maxima are looked for only if it is large: give 0 if concave."""
    may_be_convex: bool = False
    """Whether the curvature can fail to be positive definite, where the largest variance is large."""
    remainder: Callable[[Floats], Floats] | None = None
    """From Newton's step to the gradient that will probably remain at its end. This only saves steps."""


class RowState(NamedTuple):
    covariance: Floats
    """The inverse of the information."""
    weights: Floats
    """The information is about Z′ diag(weights) Z."""
    variances: Floats
    """Of each row's linear predictor. Times its weight, this is the row's leverage."""


class Objective(ABC):
    """A log-likelihood, with any penalty. Only `evaluate` has to be written.

    The linear predictors of `rows` measure how long a step is: a change of 1 in any of them should be about
    as far as a quadratic model holds. They need no intercept.
    """

    def __init__(self, rows: Rows, unpenalized: "Objective | None" = None) -> None:
        self.rows = rows
        self._unpenalized = unpenalized
        self.patience = min(max(_FEWEST_STEPS, rows.k), _MOST_STEPS)
        """After this many steps, slow members get the exact Hessian at any price."""
        self.cost = 1.0
        """Of an evaluation, as a multiple of Firth's on the same rows. It rations the search's starts."""
        self.unseen_directions = 0.0
        """Doubtful directions that `row_state` may not show. They count toward random starts."""

    @abstractmethod
    def evaluate(self, theta: Floats, exact: bool = False) -> Evaluation:
        """`exact` asks for the true Hessian even if it is dear. An objective that has none ignores it."""

    @property
    def unpenalized(self) -> "Objective":
        return self._unpenalized or self

    def of_members(self, members: Ints | slice) -> "Objective":
        """For these members of the stack alone, if each has counts of its own."""
        return self

    def value(self, theta: Floats) -> Floats:
        return self.evaluate(theta).value

    def information(self, theta: Floats) -> Floats:
        return self.evaluate(theta).information

    def third_derivative(self, theta: Floats, directions: Floats) -> Floats:
        """At one point, taken twice along each direction. It only improves starts, so 0 will do."""
        return np.zeros(directions.shape)

    def near(self, here: Evaluation) -> "Objective":
        """The same function, for use around a maximum that was evaluated `here`. It only saves time."""
        return self

    def row_state(self, theta: Floats) -> RowState:
        """This only guides the search for other maxima, so equal weights will do."""
        covariance = invert(self.information(theta))
        variances = self.rows.quadratic(covariance)
        weights = np.ones_like(variances) * self.rows.k / variances.sum(axis=1, keepdims=True)
        return RowState(covariance, weights, variances)

    def sides(self, predictors: Floats) -> Floats:
        """The way, −1 or +1, in which each row's linear predictor moves to lose its weight."""
        return np.sign(predictors)

    def harmless_variances(self, weights: Floats, predictors: Floats) -> Floats | float:
        """The part of each row's variance that can hide no other maximum. This only saves time."""
        return 0.0

    def relaxed(self) -> "Objective":
        """A concave stand-in, to restart from."""
        return self
