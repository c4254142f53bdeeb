"""The summary table, which Firth's method and maximum likelihood share."""

import numpy as np
import pandas as pd
from scipy.special import chdtrc, ndtri

from firth_core.regression.inputs import confidence
from firth_core.types import Floats

_COLUMNS = pd.Index(
    ["coef", "se", "ci_lower", "ci_upper", "p_value", "odds_ratio", "or_lower", "or_upper"], dtype=object
)


def profile_cutoff(level: float) -> float:
    """How far the profile falls at the limits of an interval: half the χ² quantile, 1.92 at 95%."""
    return float(ndtri((1 - confidence(level)) / 2)) ** 2 / 2


def term_index(terms: tuple[str, ...] | list[str]) -> "pd.Index[str]":
    index: pd.Index[str] = pd.Index(np.array(terms, dtype=object), dtype=object, name="term", copy=False)
    return index


def summary_table(
    index: "pd.Index[str]", coef: Floats, se: Floats, lower: Floats, upper: Floats, statistic: Floats
) -> pd.DataFrame:
    values = np.array([coef, se, lower, upper, chdtrc(1, statistic), coef, lower, upper])
    np.exp(values[5:], out=values[5:])
    return pd.DataFrame(values.T, index=index, columns=_COLUMNS.view(), copy=False)


def wald_table(index: "pd.Index[str]", coef: Floats, se: Floats, level: float) -> pd.DataFrame:
    reach = np.where(np.isfinite(se), se, np.nan) * (2 * profile_cutoff(level)) ** 0.5
    return summary_table(index, coef, se, coef - reach, coef + reach, (coef / se) ** 2)


def standard_errors(to_coef: Floats, covariance: Floats) -> Floats:
    errors: Floats = np.sqrt(np.vecdot(to_coef @ covariance, to_coef))
    return errors
