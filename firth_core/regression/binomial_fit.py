"""What only a model of binomial rows with an intercept can answer."""

from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import expit

from firth_core.errors import FirthError, check_choice
from firth_core.regression import inputs, risk
from firth_core.regression.cone import Cone
from firth_core.regression.estimate import Estimate
from firth_core.regression.firth import Firth
from firth_core.regression.fitted import FirthFit
from firth_core.regression.guard import compares_groups_with_one_outcome
from firth_core.regression.inputs import Numbers
from firth_core.regression.matrices import invert
from firth_core.regression.maximum_likelihood import Limit, fit_to_overlap
from firth_core.regression.problem import Problem
from firth_core.regression.separation import Separation, cone_of, described
from firth_core.types import Flags, Floats, Progress


class BinomialFit(FirthFit):
    def __init__(self, problem: Problem, estimate: Estimate) -> None:
        self._problem, self._is_firth = problem, isinstance(estimate.objective, Firth)
        constant = problem.log_volume if self._is_firth else 0.0
        super().__init__(estimate, problem.terms, problem.n, problem.events, constant)

    def separation(self, *, progress: Progress | None = None) -> Separation:
        with self._working(progress, 1):
            return described(self._problem, self._cone())

    def flic(self, *, progress: Progress | None = None) -> "pd.Series[float]":
        with self._working(progress, 1):
            return self._by_term(self._once("flic", lambda: risk.flic(self._problem, self._estimate)).copy())

    def flac(self, *, progress: Progress | None = None) -> "pd.Series[float]":
        self._require_firth("FLAC")
        with self._working(progress, 1):
            return self._by_term(self._once("flac", lambda: risk.flac(self._problem, self._estimate)).copy())

    def predict(
        self, X: Numbers, offset: Numbers = None, *, method: Literal["flic", "flac", "firth"] = "flic"
    ) -> Floats:
        check_choice("method", method, ("flic", "flac", "firth"))
        matrix = inputs.new_rows(X, self.terms[1:])
        if offset is None and self._problem.likelihood.rows.offset is not None:
            raise FirthError("The model was fitted with an offset, so each new row needs one too.")
        coef = (
            self.flic() if method == "flic" else self.flac() if method == "flac" else self.coef
        ).to_numpy()
        shift = 0.0 if offset is None else inputs.offsets(offset, len(matrix))
        risks: Floats = expit(coef[0] + matrix @ coef[1:] + shift)
        return risks

    def unbounded(self, contrasts: Floats) -> Flags:
        """For each contrast, whether maximum likelihood can send it to −∞, and whether to +∞."""
        with self._working(None, 1):
            signs = self._cone().signs(contrasts)
        return np.column_stack([signs <= 0, signs >= 0])

    def _cone(self) -> Cone:
        rows = self._problem.likelihood.rows
        # From Firth's estimate, a step of maximum likelihood moves no row by more than ½√k max s. Less than 1
        # proves that all rows overlap, as `cone_of` explains.
        if self._is_firth and rows.k**0.5 * self._estimate.modes.largest_variance[0] < 1.8:
            return Cone.empty(rows.n, rows.k)
        return self._once("cone", lambda: cone_of(self._problem, self._estimate))

    def _is_uninformed(self, contrast: Floats) -> bool:
        return compares_groups_with_one_outcome(self._problem, self._cone(), contrast)

    def _no_slopes(self) -> Floats:
        theta: Floats = risk.refitted_intercept(self._problem, self._problem.intercept_only()).theta[0]
        return theta

    def _limit(self) -> Limit:
        return fit_to_overlap(self._problem, self._estimate, self._cone())

    def _augmented_covariance(self) -> Floats:
        self._require_firth("The augmented standard error")
        rows = self._problem.likelihood.rows
        _, weights, variances = self._problem.likelihood.row_state(self._estimate.theta[None])
        covariance: Floats = invert(rows.gram(weights * (1 + weights * variances / rows.totals)))[0]
        return covariance

    def _require_firth(self, what: str) -> None:
        if not self._is_firth:
            raise FirthError(f"{what} belongs to Firth's penalty, and this model has a log-F prior instead.")
