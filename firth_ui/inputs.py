"""Inputs whose values live elsewhere: in the URL, so that a link reproduces the view, or in the session.

Streamlit silently replaces a value in a link that its widget cannot hold. Numbers are therefore typed into
text boxes, which keep whatever they are given, and the other widgets say when they could not follow the link.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

import streamlit as st

from firth_core import FirthError
from firth_ui import formatting
from firth_ui.display import keep_selections_readable, literal

T = TypeVar("T")
Number = TypeVar("Number", int, float)
IN_URL: dict[str, Any] = {"bind": "query-params", "persist_state": "session"}


@dataclass(frozen=True)
class NumberField:
    """What was typed. Draw every field first and read `value` afterwards, so that an error hides none."""

    name: str
    text: str
    low: float
    high: float
    whole: bool

    @property
    def value(self) -> float:
        text = self.text.strip().removesuffix("%") if self.name.endswith("(%)") else self.text
        value = formatting.parse_number(text, self.name, whole=self.whole)
        if not self.low <= value <= self.high:
            allowed = f"from {self.low:,.12g} to {self.high:,.12g}"
            raise FirthError(f"{self.name} is {self.text.strip()[:40]}, but it must be {allowed}.")
        return value


def number_field(
    label: str, key: str, default: float, low: float, high: float, *, whole: bool = False, **options: Any
) -> NumberField:
    """A number in the query parameter `key`. The options are those of `st.text_input`."""
    text = st.text_input(label, f"{default:.12g}", key=key, autocomplete="off", **IN_URL, **options)
    return NumberField(label, text or "", low, high, whole)


def level_field(**options: Any) -> NumberField:
    """The confidence level, in percent."""
    return number_field("Confidence level (%)", "level", 95, 50, 99.99, **options)


def choice_field(
    label: str,
    key: str,
    choices: Mapping[str, T],
    *,
    widget: Literal["segments", "radio", "select"] = "segments",
    **options: Any,
) -> T:
    """One of `choices`, by its label in the query parameter `key`. The first is the default."""
    labels = list(choices)
    _check_link(label, key, choices.__contains__, f"one of: {', '.join(labels)}")
    if widget == "segments":
        keep_selections_readable()
        chosen = st.segmented_control(
            label, labels, default=labels[0], required=True, key=key, **IN_URL, **options
        )
    elif widget == "radio":
        chosen = st.radio(label, labels, key=key, **IN_URL, **options)
    else:
        chosen = st.selectbox(label, labels, key=key, **IN_URL, **options)
    return choices[str(chosen)]


def slider_field(
    label: str, key: str, default: Number, low: Number, high: Number, step: Number, **options: Any
) -> Number:
    """A slider in the query parameter `key`. The options are those of `st.slider`."""

    def in_range(text: str) -> bool:
        try:
            return low <= type(default)(text) <= high
        except ValueError:
            return False

    kind = "a whole number" if isinstance(default, int) else "a number"
    _check_link(label, key, in_range, f"{kind} from {low:g} to {high:g}")
    return st.slider(label, low, high, default, step, key=key, **IN_URL, **options)


def mirror(key: str, value: Any, update: Callable[[Any], None]) -> dict[str, Any]:
    """Options for a widget that shows a value kept elsewhere, and passes each edit to `update`."""
    # Setting an unchanged value would overwrite whatever the user has entered since this run began.
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    return {"key": key, "on_change": lambda: update(st.session_state[key])}


def _check_link(label: str, key: str, accepts: Callable[[str], bool], allowed: str) -> None:
    asked = st.query_params.get(key)
    if asked is not None and not accepts(asked):
        message = f"The link sets “{label}” to “{asked[:40]}”, but it must be {allowed}."
        st.warning(literal(f"{message} The value below is used instead."), icon=":material/link_off:")
