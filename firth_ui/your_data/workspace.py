"""One visitor's file and choices, and what was computed from them. It lives in their session alone."""

import re
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeVar

import streamlit as st

from firth_core.data import (
    EXAMPLE_SPEC,
    Choice,
    ColumnSummary,
    DataModel,
    Dataset,
    ModelSpec,
    ReadOptions,
    example_cohort,
    fit_data,
    natural_pair,
    read_file,
)
from firth_core.types import Progress
from firth_ui.hosting.heavy import heavy_work
from firth_ui.hosting.settings import data_limits
from firth_ui.your_data.report import python_call

T = TypeVar("T")
Origin = Literal["example", "upload", "paste"]
RowKind = Literal["subject", "count", "total"]

_KEY = "workspace"
_LARGE_BYTES = 2_000_000
_LARGE_CELLS = 1_000_000
_MOST_SUGGESTED_PREDICTORS = 12
_MOST_SUGGESTED_ROWS = 100_000
_OUTCOME_NAME = re.compile(r"(?<![a-z])(outcome|died|death|dead|mortality|event|response)(?![a-z])|^y$", re.I)


@dataclass
class Workspace:
    """Widgets only mirror `options` and `spec`, so the choices survive a visit to another page."""

    origin: Origin
    name: str
    content: bytes = field(repr=False)
    spec: ModelSpec = field(default_factory=lambda: ModelSpec("", ()))
    options: ReadOptions = field(default_factory=ReadOptions)
    row_kind: RowKind = "subject"
    term: str = ""
    patient: dict[str, float | str] = field(default_factory=dict, repr=False)
    correction: Literal["flic", "flac"] = "flic"
    suggested: ModelSpec | None = None
    _set_aside: ModelSpec | None = None
    _results: dict[str, tuple[Hashable, Any]] = field(default_factory=dict, repr=False)

    def change(self, **choices: Any) -> None:
        """Alter the model, dropping the choices that depended on what has gone."""
        spec = replace(self.spec, **choices)
        kept = [name for name in spec.predictors or () if name not in (spec.outcome, spec.count, spec.total)]
        self.spec = replace(
            spec,
            predictors=kept,
            event=spec.event if spec.outcome == self.spec.outcome and not spec.total else None,
            interactions=[pair for pair in spec.interactions if set(pair) <= set(kept)],
        )

    def answer(self, choice: Choice) -> None:
        """Settle a question. The answer outranks a type that was chosen before it."""
        spec = choice.apply(self.spec)
        self.spec = replace(spec, numeric=[name for name in spec.numeric if name not in spec.categorical])
        self.row_kind = _row_kind(spec)

    def dataset(self) -> Dataset:
        def read(_: Progress) -> Dataset:
            dataset = read_file(self.content, self.options, limits=data_limits())
            self._choose_model_for(dataset)
            return dataset

        return self.remember(
            "dataset", None, "Reading the file", read, large=len(self.content) > _LARGE_BYTES
        )

    def columns(self, dataset: Dataset) -> Mapping[str, ColumnSummary]:
        """Each column as it stands after the user's corrections."""
        spec = replace(
            self.spec, outcome="", predictors=(), event=None, reference={}, per={}, interactions=()
        )
        return self.remember(
            "columns",
            spec,
            "Checking the columns",
            lambda _: {column.name: column for column in dataset.columns(spec)},
            large=dataset.frame.size > _LARGE_CELLS,
        )

    def model(self, dataset: Dataset) -> DataModel:
        """Refitted only when the file or the choices have changed."""

        def fit(progress: Progress) -> DataModel:
            model = fit_data(dataset.frame, **self.spec.keywords(), limits=data_limits(), progress=progress)
            model.fit.maximum_likelihood(progress=progress)
            model.separating()
            return model

        large = len(dataset.frame) * len(self.spec.predictors or ()) > _LARGE_CELLS
        return self.remember("model", self.spec, "Fitting the model", fit, large=large)

    def remember(
        self,
        slot: str,
        inputs: Hashable,
        label: str,
        compute: Callable[[Progress], T],
        *,
        large: bool = False,
    ) -> T:
        """The last result in `slot` if its inputs are the same, or else a new one, computed with progress."""
        if not self.has(slot, inputs):
            self._results.pop(slot, None)  # so that the old and the new are never in memory together
        # Entered on every run, because the progress bar's place must not shift the elements after it.
        with heavy_work(label, large=large and slot not in self._results) as progress:
            if slot not in self._results:
                self._results[slot] = (self.options, inputs), compute(progress)
        result: T = self._results[slot][1]
        return result

    def has(self, slot: str, inputs: Hashable) -> bool:
        return slot in self._results and self._results[slot][0] == (self.options, inputs)

    def _choose_model_for(self, dataset: Dataset) -> None:
        """A model whose columns are gone is set aside, and returns if another sheet or header has them."""
        names = set(dataset.frame.columns)
        if _named_columns(self.spec) <= names:
            self.spec = _without_lost_levels(self.spec, dataset)
            return
        earlier = self._set_aside
        if self.spec.outcome and self.spec != self.suggested:
            self._set_aside = self.spec
        if earlier and _named_columns(earlier) <= names:
            self.spec = earlier
        else:
            self.spec = self.suggested = _suggestion(dataset)
        self.row_kind = _row_kind(self.spec)

    def reading_code(self) -> str:
        """The Python expression that reads the same table."""
        source = "fc.data.example_cohort()" if self.origin == "example" else repr(self.name)
        reminder = "  # save the pasted cells under this name" if self.origin == "paste" else ""
        return python_call("fc.read_data", source, self.options.keywords()) + reminder


def current_workspace() -> Workspace:
    if _KEY not in st.session_state:
        st.session_state[_KEY] = Workspace("example", "Simulated cohort", example_cohort(), EXAMPLE_SPEC)
    workspace: Workspace = st.session_state[_KEY]
    return workspace


def open_workspace(origin: Origin, name: str, content: bytes) -> None:
    """A corrected file keeps the model that was built for it. Doubtful values are asked about anew."""
    old, new = current_workspace(), Workspace(origin, name, content)
    if old.origin != "example" and old.spec != old.suggested:
        new.spec = replace(old.spec, missing=(), real=(), recode=(), allow=(), decimal=None)
        new.row_kind = old.row_kind
    st.session_state[_KEY] = new


def clear_workspace() -> None:
    st.session_state.pop(_KEY, None)


def _row_kind(spec: ModelSpec) -> RowKind:
    return "count" if spec.count else "total" if spec.total else "subject"


def _without_lost_levels(spec: ModelSpec, dataset: Dataset) -> ModelSpec:
    """An event or a reference that was chosen for an earlier file holds only if this one has that level."""
    if spec.event is None and not spec.reference:
        return spec
    levels = {column.name: column.levels for column in dataset.columns(spec)}
    return replace(
        spec,
        event=spec.event if spec.event in levels[spec.outcome] else None,
        reference={name: level for name, level in spec.reference.items() if level in levels[name]},
    )


def _named_columns(spec: ModelSpec) -> set[str]:
    corrected = [entry[0] for entry in (*spec.missing, *spec.real, *spec.recode) if isinstance(entry, tuple)]
    others = (
        spec.count,
        spec.total,
        *spec.reference,
        *spec.per,
        *spec.categorical,
        *spec.numeric,
        *spec.allow,
    )
    return {spec.outcome, *(spec.predictors or ()), *corrected, *filter(None, others)}


def _suggestion(dataset: Dataset) -> ModelSpec:
    """A first model, where a column is plainly the outcome: by its name, or as a last yes/no column."""
    columns = dataset.columns()
    named = [column for column in columns if 2 <= column.distinct <= 4 and _OUTCOME_NAME.search(column.name)]
    last = [column for column in columns[-1:] if column.distinct == 2 and natural_pair(column.levels)]
    outcome = next((column.name for column in [*named, *last]), "")
    usable = [
        column.name
        for column in columns
        if column.kind in ("number", "category")
        and column.distinct > 1
        and len(column.levels) <= _MOST_SUGGESTED_PREDICTORS
        and not column.is_identifier
        and column.name != outcome
    ]
    is_small = len(usable) <= _MOST_SUGGESTED_PREDICTORS and len(dataset.frame) <= _MOST_SUGGESTED_ROWS
    return ModelSpec(outcome, usable if outcome and is_small else ())
