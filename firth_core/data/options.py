"""Options as the keyword arguments that repeat a call."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any


def given_options(options: Any) -> dict[str, Any]:
    given = {}
    for option in fields(options):
        value = getattr(options, option.name)
        if isinstance(value, Mapping):
            value = dict(value)
        elif isinstance(value, tuple):
            value = list(value)
        if value not in (None, {}, []) or (option.name == "predictors" and value is not None):
            given[option.name] = value
    return given
