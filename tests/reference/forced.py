"""The engine's search at its widest on every fit, with no proof or probe to spare it the work."""

from unittest.mock import patch

import numpy as np
from scipy.stats import chi2

import firth_core as fc
from firth_core.regression import levels, probe, search

TOLERANCE = 1e-4


def summary(*arrays, **design):
    with (
        patch.multiple(
            probe, CONCAVE_VARIANCE=0.0, _LARGE_VARIANCE=0.0, _MOVABLE_VARIANCE=0.0, _SLIGHT_EXCESS=0.0
        ),
        patch.multiple(search, _RUGGED=0.0, _RUGGED_SHARE=0.0, _STARTS_PER_DIRECTION=15),
        patch.object(levels, "FEW_ROWS", np.inf),
    ):
        model = fc.fit(*arrays, **design)
        return model.penalized_loglik, model.summary(guard=False)


def falls_short(model, forced):
    """Whether the forced search found a higher estimate, a wider limit or a better fit without a term."""
    (height, best), ours = forced, model.summary(guard=False)
    if abs(height - model.penalized_loglik) > 1e-5:
        return height > model.penalized_loglik
    narrower = (
        np.maximum(ours["ci_lower"] - best["ci_lower"], best["ci_upper"] - ours["ci_upper"]) / best["se"]
    )
    statistic, least = (chi2.isf(table["p_value"].clip(lower=1e-300), 1) for table in (ours, best))
    return bool(max(narrower.max(), ((statistic - least) / (1 + least)).max()) > TOLERANCE)
