"""The page's computations: cached for all visitors, since they hold no data, and sent through the gate."""

from dataclasses import asdict

import pandas as pd
import streamlit as st

from firth_core import OperatingCharacteristics, operating_characteristics
from firth_core.planning.plan import Plan, curve_sizes, interactive_method, plan_study, power_curves
from firth_core.planning.study import Study
from firth_core.types import Progress
from firth_ui.hosting.heavy import heavy_work


def find_plan(study: Study, target: float) -> Plan:
    with heavy_work("Finding the required sizes") as progress:
        return _plan(study, target, progress)


def find_curves(plan: Plan, low: int | None, high: int | None) -> pd.DataFrame:
    with heavy_work("Summing over the tables at each size") as progress:
        return _curves(plan.study, plan.target, low, high, plan, progress)


def find_characteristics(study: Study, n: int) -> OperatingCharacteristics:
    with heavy_work("Summing over the tables") as progress:
        return _characteristics(study, n, progress)


@st.cache_resource(max_entries=128, show_spinner=False)
def _plan(study: Study, target: float, _progress: Progress) -> Plan:
    return plan_study(study, target, interactive_method(study, target), progress=_progress)


@st.cache_resource(max_entries=128, show_spinner=False)
def _curves(
    study: Study, target: float, low: int | None, high: int | None, _plan: Plan, _progress: Progress
) -> pd.DataFrame:
    """The study and the target are the cache's key for the plan that they gave."""
    return power_curves(study, curve_sizes(_plan, low, high), _progress)


@st.cache_resource(max_entries=32, show_spinner=False)
def _characteristics(study: Study, n: int, _progress: Progress) -> OperatingCharacteristics:
    return operating_characteristics(n=n, **asdict(study), progress=_progress)
