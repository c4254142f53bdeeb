"""Pairs of a case and a control from one set. Sets are separated when all their pairs are."""

import numpy as np

from firth_core.errors import FirthError
from firth_core.regression.binomial import Binomial
from firth_core.regression.conditional.sets import Sets
from firth_core.regression.cone import Cone, recession_cone
from firth_core.regression.rows import Rows
from firth_core.regression.separation import typical_sizes, whitened
from firth_core.types import Flags, Floats, Ints

_MOST_CELLS = 50_000_000  # pairs times terms
_MOST_PARTNERS = 8  # a set with more cases, and more controls, is not paired in full
_TIED_DIGITS = 11
_TIE = 1e-9


def pair_likelihood(sets: Sets) -> Binomial:
    """A rough stand-in for the conditional likelihood, exact for 1:1 pairs: its rows guide the solver."""
    events, others = sets.outcomes
    case_rows = np.bincount(sets.set_of, sets.is_case)
    is_small = (np.minimum(case_rows, sets.sizes - case_rows) <= _MOST_PARTNERS)[sets.set_of]
    chained = _connecting_pairs(sets)
    cases, controls = np.hstack(
        [_all_pairs(sets, np.flatnonzero(is_small)), chained[:, ~is_small[chained[0]]]]
    )
    set_of, shares = sets.set_of[cases], sets.totals[cases] * sets.totals[controls]
    # These counts and offsets give a set's pairs about its information, for no effect and for a huge one.
    half = (events + others) / 2
    totals = shares * (events * others / half / np.bincount(set_of, shares))[set_of]
    offset = sets.offset[controls] - sets.offset[cases] + np.log(half)[set_of]
    columns = np.ascontiguousarray((sets.design[controls] - sets.design[cases]).T)
    return Binomial(Rows(columns, totals, offset), np.zeros(len(cases)))


def cone_within_sets(sets: Sets) -> Cone:
    """A few pairs usually prove that there is no separation. In the directions that they leave, rows that
    are alike are merged, and all pairs are formed. `predicted` is of rows, and not of pairs."""
    few = _connecting_pairs(sets)
    cone = _cone_of_pairs(sets, *few)
    if not cone.dimension:
        return Cone.empty(*sets.values.shape)
    places = _scores(sets, cone.to_coef @ cone.span).round(_TIED_DIGITS) + 0.0
    distinct = np.sort(
        np.unique(np.column_stack([sets.set_of, sets.is_case, places]), axis=0, return_index=True)[1]
    )
    cone = _cone_of_pairs(sets, *np.hstack([few, _all_pairs(sets, distinct)]))
    return cone._replace(predicted=_predicted_rows(sets, cone))


def _connecting_pairs(sets: Sets) -> Ints:
    """One pair fewer than each set has rows, chained so that their differences span all the others."""
    sizes, cases = sets.sizes, np.bincount(sets.set_of, sets.is_case).astype(np.intp)
    starts = sets.starts
    set_of = np.repeat(np.arange(len(sizes)), sizes - 1)
    step = np.arange(len(set_of)) - (starts - np.arange(len(sizes)))[set_of]
    # A staircase from the first case and control to the last: each step moves on by one of the two.
    case = step * (cases - 1)[set_of] // np.maximum(sizes - 2, 1)[set_of]
    return np.array([case, cases[set_of] + step - case]) + starts[set_of]


def _all_pairs(sets: Sets, rows: Ints) -> Ints:
    cases, controls = rows[sets.is_case[rows]], rows[~sets.is_case[rows]]
    per_set = np.bincount(sets.set_of[controls], minlength=len(sets.sizes))
    partners = per_set[sets.set_of[cases]]
    if partners.sum() * len(sets.terms) > _MOST_CELLS:
        raise FirthError(
            "The predictors separate the outcomes, or nearly, in sets too large to check. Look for a "
            "predictor that defines the outcome, and remove it."
        )
    first = (np.cumsum(per_set) - per_set)[sets.set_of[cases]] - (np.cumsum(partners) - partners)
    return np.array([cases.repeat(partners), controls[first.repeat(partners) + np.arange(partners.sum())]])


def _cone_of_pairs(sets: Sets, cases: Ints, controls: Ints) -> Cone:
    differences = sets.values[cases] - sets.values[controls]
    differences = differences[differences.any(axis=1)]
    scales = typical_sizes(differences.T)
    rows, to_coef = whitened(differences / scales, np.diag(1 / scales))
    return recession_cone(rows, to_coef, np.zeros(len(rows), bool), np.arange(len(rows)) % 2 == 0)


def _scores(sets: Sets, directions: Floats) -> Floats:
    """Each row's move along each direction, beyond that of its set's first row."""
    return (sets.values - sets.values[sets.starts][sets.set_of]) @ directions


def _predicted_rows(sets: Sets, cone: Cone) -> Flags:
    """The cases above every control of their set, and the controls below every case."""
    scores, starts = _scores(sets, cone.to_coef @ cone.span @ cone.inside), sets.starts
    highest_control = np.maximum.reduceat(np.where(sets.is_case, -np.inf, scores), starts)[sets.set_of]
    lowest_case = np.minimum.reduceat(np.where(sets.is_case, scores, np.inf), starts)[sets.set_of]
    predicted: Flags = np.where(sets.is_case, scores - highest_control, lowest_case - scores) > _TIE / 4
    return predicted
