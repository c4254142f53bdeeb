"""Decides where another maximum may hide, so that ordinary data never pay for a search.

The penalty can only outweigh the likelihood's concavity through rows whose linear predictor has a large
variance s. One common cause of a large s is harmless: a group of rows with an indicator of its own, such
as a level with no events. The group adds the same 1/Σwv to each of its rows, so that part is left out.
"""

import numpy as np

from firth_core.regression.climb import conditional
from firth_core.regression.likelihood import Likelihood, RowState
from firth_core.regression.rows import LARGEST_KEPT
from firth_core.types import Flags, Floats

DOUBTFUL_SPREAD = 3.5


def doubtful(likelihood: Likelihood, theta: Floats, spread: Floats, pins: Floats | None) -> Flags:
    """Which of these local maxima, with their max s and their constraints, might not be the highest."""
    flags = spread > DOUBTFUL_SPREAD
    (suspects,), batch = flags.nonzero(), max(1, LARGEST_KEPT // likelihood.n)
    for start in range(0, len(suspects), batch):
        members = suspects[start : start + batch]
        state = likelihood.row_state(theta[members])
        free = state.variances
        if pins is not None:
            free = likelihood.quadratic(conditional(state.covariance, pins[members]))
        flags[members] = _unexplained(likelihood, state, free > DOUBTFUL_SPREAD, pins is None)
    return flags


def _unexplained(likelihood: Likelihood, state: RowState, loose: Flags, at_estimate: bool) -> Flags:
    excess = state.variances * loose
    flags, grouped = np.zeros(len(excess), bool), np.zeros(likelihood.n, bool)
    while True:
        row = int(excess.argmax()) % likelihood.n
        if not excess[:, row].max() > DOUBTFUL_SPREAD:
            return flags
        member = int(state.variances[:, row].argmax())  # where the row's group stands out most
        group = None if grouped[row] else _own_group(likelihood, state, member, row, at_estimate)
        if group is None or (grouped & group).any():
            flags |= excess[:, row] > DOUBTFUL_SPREAD
            excess[flags] = 0.0
        else:
            grouped |= group
            excess -= group / (state.weights @ group)[:, None]


def _own_group(
    likelihood: Likelihood, state: RowState, member: int, row: int, at_estimate: bool
) -> Flags | None:
    """The rows that move with this one, if the design can move them alone."""
    columns, covariance = likelihood.rows.columns, state.covariance[member]
    indicator = np.rint(columns[:, row] @ covariance @ columns / state.variances[member, row])
    fitted = columns @ (state.weights[member] * indicator) @ covariance @ columns
    if np.abs(fitted - indicator).max() > 1e-7 or np.abs(indicator).max() > 1:
        return None
    # A group with both outcomes and little information can put either kind of row at the boundary.
    if at_estimate and indicator.min() < 0:
        return None
    group: Flags = indicator != 0
    return group
