"""Every choice that a user makes about a model, as one frozen value."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Generic, TypeVar

from firth_core.data.cells.numbers import check_decimal
from firth_core.data.cells.words import label
from firth_core.data.options import given_options
from firth_core.errors import FirthError

_Value = TypeVar("_Value")


class _FrozenMapping(Mapping[str, _Value], Generic[_Value]):
    def __init__(self, items: Iterable[tuple[str, _Value]] = ()) -> None:
        self._items = dict(items)

    def __getitem__(self, name: str) -> _Value:
        return self._items[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __hash__(self) -> int:
        return hash(frozenset(self._items.items()))

    def __repr__(self) -> str:
        return repr(self._items)


@dataclass(frozen=True)
class ModelSpec:
    """The keyword arguments of `fit_data`. Lists and dicts are accepted, and stored frozen and hashable."""

    outcome: str
    predictors: Sequence[str] | None = None
    """None: every other column, except identifiers, dates and constants."""
    event: str | None = None
    reference: Mapping[str, str] = field(default_factory=dict)
    per: Mapping[str, float] = field(default_factory=dict)
    """The unit of a number's odds ratio: {"age": 10}."""
    categorical: Sequence[str] = ()
    numeric: Sequence[str] = ()
    interactions: Sequence[tuple[str, str]] = ()
    count: str | None = None
    """A column saying how many subjects each row stands for."""
    total: str | None = None
    """A column of group sizes; the outcome then holds each group's number of events."""
    missing: Sequence[str | tuple[str, str]] = ()
    """Values that mean missing: each a value, for all columns, or a (column, value) pair."""
    real: Sequence[str | tuple[str, str]] = ()
    """Values that look like missing codes but are real, in the same form."""
    recode: Sequence[tuple[str, str, str]] = ()
    """(column, old value, new value). An old value of "" stands for the missing ones."""
    allow: Sequence[str] = ()
    """Columns that look like identifiers, or like counts of subjects, but are not."""
    decimal: str | None = None

    def __post_init__(self) -> None:
        frozen = {
            "outcome": str(self.outcome),
            "predictors": None if self.predictors is None else _names(self.predictors),
            "event": None if self.event is None else label(self.event),
            "reference": _FrozenMapping((str(name), label(level)) for name, level in self.reference.items()),
            "per": _FrozenMapping((str(name), _unit(name, unit)) for name, unit in self.per.items()),
            "categorical": _names(self.categorical),
            "numeric": _names(self.numeric),
            "interactions": _groups(self.interactions, 2, "An interaction is a pair of column names."),
            "missing": _values(self.missing),
            "real": _values(self.real),
            "recode": _groups(self.recode, 3, "A recode is a column, an old value and a new value."),
            "allow": _names(self.allow),
        }
        for name, value in frozen.items():
            object.__setattr__(self, name, value)
        check_decimal(self.decimal)
        if self.count is not None and self.total is not None:
            raise FirthError("Choose either a count column or a total column, not both.")

    @property
    def is_grouped(self) -> bool:
        return self.count is not None or self.total is not None

    def keywords(self) -> dict[str, Any]:
        """Plain lists and dicts, defaults left out: `fit_data(data, **spec.keywords())` repeats the fit."""
        return given_options(self)

    def adding(self, option: str, value: Any) -> "ModelSpec":
        """With `value` appended to a list option, or in place of any other."""
        old = getattr(self, option)
        is_list = isinstance(old, tuple) and option != "predictors"
        new: Any = (*old, *value) if is_list else value
        changes = {option: new}
        if option in ("count", "total") and self.predictors is not None:
            changes["predictors"] = [name for name in self.predictors if name != value]
        return replace(self, **changes)


def _listed(values: Any) -> list[Any]:
    return list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]


def _names(names: Any) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(str, _listed(names))))


def _groups(groups: Any, size: int, rule: str) -> tuple[tuple[str, ...], ...]:
    result = tuple(tuple(map(label, _listed(group))) for group in _listed(groups))
    if any(len(group) != size for group in result):
        raise FirthError(rule)
    return tuple(dict.fromkeys(result))


def _values(values: Any) -> tuple[Any, ...]:
    if isinstance(values, Mapping):
        values = [(name, value) for name, group in values.items() for value in _listed(group)]
    entries = [] if values is None else _listed(values)
    everywhere = [label(entry) for entry in entries if not isinstance(entry, tuple | list)]
    pairs = [entry for entry in entries if isinstance(entry, tuple | list)]
    return (*dict.fromkeys(everywhere), *_groups(pairs, 2, "Give a value, or a (column, value) pair."))


def _unit(name: str, unit: Any) -> float:
    try:
        number = float(unit)
    except (TypeError, ValueError):
        number = math.nan
    if not 0 < number < math.inf:
        raise FirthError(f"The unit of the odds ratio for “{name}” must be a positive number, not “{unit}”.")
    return int(number) if number.is_integer() else number
