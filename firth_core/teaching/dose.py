"""A dozen invented patients on a dose axis, who can be pulled into separation."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from firth_core.regression import fit
from firth_core.types import Flags, Floats

PATIENTS = tuple("ABCDEFGHIJKL")
MAX_SHIFT = 5
DOSE_RANGE = (0, 16)

_RESPONDED = np.arange(12) >= 6
_DOSES = np.array([4, 5, 6, 7, 8, 9, 6, 7, 8, 9, 10, 11]) + 0.5


@dataclass(frozen=True)
class DoseStudy:
    """Slopes are log odds ratios for one unit of dose. Each curve is a pair of arrays: doses and risks."""

    doses: Floats
    responded: Flags
    separation: str
    firth_slope: float
    ml_slope: float
    firth_curve: tuple[Floats, Floats]
    ml_curve: tuple[Floats, Floats]


def dose_study(shift: int, flipped: Collection[str]) -> DoseStudy:
    """Move the two groups `shift` units further apart, and reverse the outcome of the flipped patients."""
    doses = _DOSES + np.where(_RESPONDED, shift, -shift) / 2
    responded = _RESPONDED ^ np.array([patient in flipped for patient in PATIENTS])
    model = fit(pd.DataFrame({"dose": doses}), responded.astype(float))
    separation = model.separation().kind
    firth, ml = model.coef.to_numpy(), model.maximum_likelihood().summary()["coef"].to_numpy()
    grid = np.linspace(*DOSE_RANGE, 81)
    ml_curve = (
        (grid, expit(ml[0] + ml[1] * grid)) if separation == "none" else _step(doses, responded, ml[1] > 0)
    )
    firth_curve = grid, expit(firth[0] + firth[1] * grid)
    return DoseStudy(doses, responded, separation, float(firth[1]), float(ml[1]), firth_curve, ml_curve)


def _step(doses: Floats, responded: Flags, rising: bool) -> tuple[Floats, Floats]:
    """The limit of the maximum-likelihood curve. Within a gap any place fits alike, so take the middle."""
    upper = responded == rising
    edge = (doses[~upper].max() + doses[upper].min()) / 2
    risks = np.array([0.0, 0.0, 1.0, 1.0])
    return np.array([DOSE_RANGE[0], edge, edge, DOSE_RANGE[1]]), risks if rising else 1 - risks
