"""A model that is conditional on each set's number of events."""

from typing import Any, NoReturn

import numpy as np

from firth_core.errors import FirthError
from firth_core.regression.conditional.likelihood import Conditional, PenalizedConditional, WithPrior
from firth_core.regression.conditional.pairs import cone_within_sets, pair_likelihood
from firth_core.regression.conditional.sets import Sets
from firth_core.regression.cone import Cone
from firth_core.regression.estimate import estimate
from firth_core.regression.firth import Firth
from firth_core.regression.fitted import FirthFit
from firth_core.regression.guard import compares_groups_with_one_outcome
from firth_core.regression.maximum_likelihood import FINITE_TOLERANCE, Limit, ascended
from firth_core.regression.objective import Objective
from firth_core.regression.problem import Problem, prepare
from firth_core.regression.separation import Separation, cone_of, separation_kind
from firth_core.types import Floats, Progress

# Under separation this is also the size of the information in the directions that diverge.
_LIMIT_TOLERANCE = 1e-10


def _objective(sets: Sets, log_f: float | None) -> Objective:
    pairs = pair_likelihood(sets)
    if log_f is None and (sets.outcomes == 1).all():  # 1:1 sets are binomial rows
        return Firth(pairs)
    likelihood = Conditional(tuple(sets.blocks()), pairs)
    return PenalizedConditional(likelihood) if log_f is None else WithPrior(likelihood, sets.to_coef, log_f)


class ConditionalFit(FirthFit):
    """Of its `sets`, the `informative_sets` have both outcomes. The others count only in `n` and `events`."""

    has_intercept = False

    def __init__(self, sets: Sets, log_f: float | None) -> None:
        self._sets, self.sets, self.informative_sets = sets, sets.number, len(sets.sizes)
        found = estimate(_objective(sets, log_f), sets.to_coef, np.zeros(len(sets.terms)))
        super().__init__(found, sets.terms, sets.n, sets.events, sets.log_volume if log_f is None else 0.0)

    def separation(self, *, progress: Progress | None = None) -> Separation:
        with self._working(progress, 1):
            cone, source = self._cone(), self._sets.source
            infinite = {self.terms[term]: sign for term, sign in cone.diverging().items()}
            return Separation(separation_kind(cone), infinite, cone.predicted[source] & (source >= 0))

    def flic(self, *_: Any, **__: Any) -> NoReturn:
        raise FirthError(
            "A model within matched sets or strata has no intercept, so it gives odds ratios but no risks."
        )

    flac = predict = flic

    def _cone(self) -> Cone:
        return self._once("cone", lambda: cone_within_sets(self._sets))

    def _is_uninformed(self, contrast: Floats) -> bool:
        def ignoring_sets() -> tuple[Problem, Cone]:
            problem = prepare(self._sets.values, self._sets.is_case, self._sets.totals)
            return problem, cone_of(problem)

        return compares_groups_with_one_outcome(*self._once("plain", ignoring_sets), np.append(0.0, contrast))

    def _no_slopes(self) -> Floats:
        return np.zeros(len(self.terms))

    def _limit(self) -> Limit:
        found, tolerance = self._estimate, _LIMIT_TOLERANCE if self._cone().dimension else FINITE_TOLERANCE
        return ascended(found.objective.unpenalized, found.to_coef, found.theta, tolerance)

    def _augmented_covariance(self) -> NoReturn:
        raise FirthError("The augmented standard error is not defined within matched sets or strata.")
