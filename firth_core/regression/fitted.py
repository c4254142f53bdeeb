"""A fitted model of any objective, which answers every further question on demand."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, TypeVar

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from firth_core.errors import FirthError, check_choice
from firth_core.progress import Task
from firth_core.regression import inputs
from firth_core.regression.branches import constrained_maxima
from firth_core.regression.cone import Cone
from firth_core.regression.curve import gaps, penalized_curve, unpenalized_curve
from firth_core.regression.estimate import Estimate
from firth_core.regression.guard import Guard, guard_of, guarded, ordinary_statistics
from firth_core.regression.inputs import Numbers
from firth_core.regression.matrices import projected
from firth_core.regression.maximum_likelihood import Limit, MaximumLikelihood, maximum_likelihood
from firth_core.regression.notes import gap_note, maxima_note
from firth_core.regression.paths import IterationPath, maximum_likelihood_path, penalized_path
from firth_core.regression.profile import Inference, infer
from firth_core.regression.separation import Separation
from firth_core.regression.tables import (
    Results,
    profile_cutoff,
    standard_errors,
    summary_table,
    term_index,
    wald_results,
)
from firth_core.types import Floats, Progress

Term = str | int
Result = TypeVar("Result")
_MOST_REMEMBERED = 256
_EVALUATIONS_PER_FIT = 10  # a guess, for progress reports


@dataclass(frozen=True)
class JointTest:
    statistic: float
    df: int
    p_value: float


class FirthFit(ABC):
    """The global maximum of the penalized likelihood. A term is given by its name or its position."""

    has_intercept = True

    def __init__(
        self, estimate: Estimate, terms: tuple[str, ...], n: float, events: float, constant: float
    ) -> None:
        """`constant` is what the change of basis took from the objective."""
        self._estimate, self._constant = estimate, constant
        self._answers: dict[Hashable, Any] = {}
        self.terms, self.n, self.events = terms, n, events

    def __repr__(self) -> str:
        return f"<Firth fit of {', '.join(self.terms)}; {self.events:g} events in {self.n:g}>"

    @property
    def coef(self) -> "pd.Series[float]":
        return self._by_term(self._estimate.to_coef @ self._estimate.theta)

    @property
    def penalized_loglik(self) -> float:
        return self._estimate.value + self._constant

    @property
    def maxima(self) -> int:
        """How many peaks of the penalized likelihood were found."""
        return len(self._estimate.modes.value)

    def summary(
        self,
        level: float = 0.95,
        *,
        method: Literal["profile", "wald"] = "profile",
        se: Literal["information", "augmented"] = "information",
        terms: Iterable[Term] | None = None,
        guard: bool = True,
        progress: Progress | None = None,
    ) -> pd.DataFrame:
        """Estimates, intervals and p-values. `se="augmented"` weights X′WX by 1 + h, as logistf does.

        `against_data` marks the terms that the guard changed. `guard=False` gives the textbook numbers.
        """
        check_choice("method", method, ("profile", "wald"))
        check_choice("kind of standard error", se, ("information", "augmented"))
        chosen = self._positions(terms)
        contrasts = np.eye(len(self.terms)).take(chosen, axis=0)
        with self._working(progress, 3 * len(chosen)):
            covariance = self._estimate.covariance if se == "information" else self._augmented_covariance()
            found = partial(self._inference, level, chosen) if method == "profile" else None
            results = self._results(contrasts, found, covariance, level, guard)
            return summary_table(term_index([self.terms[term] for term in chosen]), results)

    def contrast(
        self,
        weights: Mapping[Any, float],
        level: float = 0.95,
        *,
        guard: bool = True,
        progress: Progress | None = None,
    ) -> "pd.Series[Any]":
        """A row of `summary` for a sum of coefficients, such as {"x1": 1, "x3": -1} for b₁ − b₃."""
        return self.contrasts([weights], level, guard=guard, progress=progress).iloc[0].rename("contrast")

    def contrasts(
        self,
        weights: Iterable[Mapping[Any, float]],
        level: float = 0.95,
        *,
        guard: bool = True,
        progress: Progress | None = None,
    ) -> pd.DataFrame:
        """Several contrasts, a row each, in little more time than one."""
        contrasts = np.array([inputs.contrast(each, self.terms) for each in weights])
        if not len(contrasts):
            raise FirthError("Give at least one contrast.")
        with self._working(progress, 3 * len(contrasts)):
            found = partial(self._infer, contrasts, level)
            results = self._results(contrasts, found, self._estimate.covariance, level, guard)
            return summary_table(pd.RangeIndex(len(contrasts)), results)

    def notes(self, level: float = 0.95, *, progress: Progress | None = None) -> tuple[str, ...]:
        """Plain words on several maxima, and on intervals that span values outside the cut-off."""
        estimate, drop = self._estimate, profile_cutoff(level)

        def find() -> tuple[str, ...]:
            inference = partial(self._inference, level, self._positions(None))
            found = self._results(np.eye(len(self.terms)), inference, estimate.covariance, level, guard=False)
            gapped = (found.lower < 0) & (found.upper > 0) & (found.statistic > 2 * drop)
            if len(estimate.modes.value) > 1:
                gapped |= gaps(estimate, estimate.standardized(estimate.to_coef), drop)
            notes = maxima_note(estimate), gap_note([self.terms[j] for j in np.flatnonzero(gapped)])
            return tuple(note for note in notes if note)

        with self._working(progress, 3 * len(self.terms)):
            return self._once(("notes", level), find)

    def profile(self, term: Term, level: float = 0.95, *, progress: Progress | None = None) -> pd.DataFrame:
        """The penalized and the unpenalized profile log-likelihood of a term, each less its supremum."""
        estimate, (position,) = self._estimate, self._positions([term])

        def curves() -> pd.DataFrame:
            lower, upper = self._inference(level, (position,)).limits[:, 0]
            normal = estimate.standardized(estimate.to_coef[position])
            points, penalized = penalized_curve(estimate, normal, lower, upper)
            return pd.DataFrame(
                {
                    "coef": points @ estimate.to_coef[position],
                    "penalized": np.minimum(penalized, 0.0),
                    "unpenalized": unpenalized_curve(estimate, normal, points),
                }
            )

        with self._working(progress, 100):
            return self._once(("profile", position, level), curves).copy()

    def joint_test(
        self, terms: Iterable[Term] | None = None, *, guard: bool = True, progress: Progress | None = None
    ) -> JointTest:
        """The penalized likelihood-ratio test that these terms (by default, every slope) are all zero.

        If the guard holds any of them, it is the ordinary likelihood-ratio test.
        """
        estimate, chosen = self._estimate, self._tested(terms)
        contrasts = np.eye(len(self.terms))[chosen]

        def statistic() -> float:
            if guard and self._guard(contrasts).against_data.any():
                return float(ordinary_statistics(estimate, contrasts[None])[0])
            constraints = np.linalg.qr(estimate.standardized(estimate.to_coef[chosen]).T)[0].T[None]
            start = projected(estimate.theta, constraints, np.zeros((1, len(chosen))), estimate.covariance)
            null = constrained_maxima(estimate, start, constraints)
            return max(0.0, 2 * (estimate.value - float(null.value[0])))

        with self._working(progress, 2):
            found = self._once(("joint", guard, *chosen), statistic)
        return JointTest(found, len(chosen), float(chdtrc(len(chosen), found)))

    def path(self, *, progress: Progress | None = None) -> IterationPath:
        with self._working(progress, 2):
            find = partial(penalized_path, self._estimate, self.terms, self._no_slopes(), self._constant)
            return deepcopy(self._once("path", find))

    def maximum_likelihood(self, *, progress: Progress | None = None) -> MaximumLikelihood:
        def find() -> MaximumLikelihood:
            cone = self._cone()
            path = maximum_likelihood_path(self._estimate, self.terms, self._no_slopes(), cone.dimension > 0)
            return maximum_likelihood(self._limit(), cone, path)

        with self._working(progress, 3):
            return deepcopy(self._once("ml", find))

    @abstractmethod
    def separation(self, *, progress: Progress | None = None) -> Separation: ...

    @abstractmethod
    def flic(self, *, progress: Progress | None = None) -> "pd.Series[float]": ...

    @abstractmethod
    def flac(self, *, progress: Progress | None = None) -> "pd.Series[float]": ...

    @abstractmethod
    def predict(
        self, X: Numbers, offset: Numbers = None, *, method: Literal["flic", "flac", "firth"] = "flic"
    ) -> Floats:
        """The risk in each row. A DataFrame's columns are matched by name, an array's by position."""

    @abstractmethod
    def _cone(self) -> Cone: ...

    @abstractmethod
    def _is_uninformed(self, contrast: Floats) -> bool:
        """Whether it compares two groups that both have no events, or only events."""

    @abstractmethod
    def _no_slopes(self) -> Floats:
        """θ at the best fit with every slope at 0."""

    @abstractmethod
    def _limit(self) -> Limit: ...

    @abstractmethod
    def _augmented_covariance(self) -> Floats: ...

    def _guard(self, contrasts: Floats) -> Guard:
        if self.has_intercept:  # a risk is no finding
            contrasts = contrasts * (contrasts[:, :1] == 0)
        return guard_of(self._estimate, self._cone(), contrasts, self._is_uninformed)

    def _infer(self, contrasts: Floats, level: float) -> Inference:
        return infer(self._estimate, contrasts @ self._estimate.to_coef, profile_cutoff(level))

    def _results(
        self,
        contrasts: Floats,
        find: Callable[[], Inference] | None,
        covariance: Floats,
        level: float,
        guard: bool,
    ) -> Results:
        """With profile intervals if there is a way to `find` them, or else Wald's."""
        combinations = contrasts @ self._estimate.to_coef
        coef, errors = combinations @ self._estimate.theta, standard_errors(combinations, covariance)
        if find is None:
            results = wald_results(coef, errors, level)
        else:
            found = find()
            lower, upper = np.vecdot(found.limits, combinations)
            results = Results(coef, errors, lower, upper, found.statistics, np.zeros(len(coef), bool))
        return guarded(self._estimate, self._guard(contrasts), contrasts, results) if guard else results

    def _inference(self, level: float, terms: tuple[int, ...]) -> Inference:
        everything = self._positions(None)
        # The searches for one term's limits also find another's, so a hard problem is solved whole.
        if terms != everything and (
            len(self._estimate.modes.value) > 1 or (level, everything) in self._answers
        ):
            whole = self._inference(level, everything)
            return Inference(whole.limits.take(terms, axis=1), whole.statistics.take(terms))
        return self._once(
            (level, terms), lambda: self._infer(np.eye(len(self.terms)).take(terms, axis=0), level)
        )

    def _positions(self, terms: Iterable[Term] | None) -> tuple[int, ...]:
        if terms is None:
            return tuple(range(len(self.terms)))
        return inputs.positions([terms] if isinstance(terms, str | int | np.integer) else terms, self.terms)

    def _tested(self, terms: Iterable[Term] | None) -> list[int]:
        """The positions of a joint test's terms, each once. By default, every slope."""
        slopes = range(self.has_intercept, len(self.terms))
        return sorted(set(self._positions(slopes if terms is None else terms)))

    def _by_term(self, values: Floats) -> "pd.Series[float]":
        return pd.Series(values, term_index(self.terms), copy=False)

    def _working(self, progress: Progress | None, fits: int) -> AbstractContextManager[None]:
        return working(progress, fits * _EVALUATIONS_PER_FIT * self._estimate.objective.rows.n)

    def _once(self, question: Hashable, answer: Callable[[], Result]) -> Result:
        known: Result | None = self._answers.get(question)
        if known is None:
            if len(self._answers) >= _MOST_REMEMBERED:
                self._answers = {}
            known = self._answers[question] = answer()
        return known


@contextmanager
def working(progress: Progress | None, rows_evaluated: float) -> Iterator[None]:
    """The context of every calculation. Trial steps may overflow, and are then rejected."""
    with np.errstate(all="ignore"), Task(progress, rows_evaluated):
        yield
