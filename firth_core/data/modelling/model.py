"""Fit a model to the columns of a DataFrame."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Literal

import pandas as pd

from firth_core.data.cells.words import label
from firth_core.data.limits import DEFAULT_LIMITS, Limits
from firth_core.data.modelling.design import Design, build_design
from firth_core.data.modelling.odds_ratios import against_data, compared_counts, odds_ratio_table
from firth_core.data.modelling.separating import Separator, find_separators
from firth_core.data.modelling.spec import ModelSpec
from firth_core.phrases import quoted
from firth_core.regression import FirthFit, fit
from firth_core.stages import stage
from firth_core.types import Floats, Progress


class DataModel:
    """A `FirthFit`, with all its methods and attributes, that also knows the columns behind its terms."""

    def __init__(self, design: Design, fitted: FirthFit) -> None:
        self._design = design
        self._tables: dict[float, pd.DataFrame] = {}
        self._crude: dict[str, FirthFit] = {}
        self.fit = fitted
        self.spec, self.coding, self.dropped = design.spec, design.coding, design.dropped
        self.event, self.non_event = design.event, design.non_event
        self.data_notes = design.notes
        # Named one by one, so that editors and type checkers see them.
        self.terms, self.n, self.events = fitted.terms, fitted.n, fitted.events
        self.summary, self.profile, self.joint_test = fitted.summary, fitted.profile, fitted.joint_test
        self.separation, self.maximum_likelihood = fitted.separation, fitted.maximum_likelihood
        self.path, self.flic, self.flac = fitted.path, fitted.flic, fitted.flac

    def __repr__(self) -> str:
        return repr(self.fit)

    @property
    def coef(self) -> "pd.Series[float]":
        return self.fit.coef

    @property
    def penalized_loglik(self) -> float:
        return self.fit.penalized_loglik

    def odds_ratio_table(self, level: float = 0.95, *, progress: Progress | None = None) -> pd.DataFrame:
        """One row for each number, each level (its reference first) and each term of an interaction.

        Columns: variable, level, kind ("number", "reference", "level" or "interaction"), term, per, events,
        n; then, prefixed with crude_ and adjusted_: or, lower, upper, p, joint_p (the same in all the rows
        of a variable) and against_data (the penalty, not the data, sets the direction).
        """
        if level not in self._tables:
            crude = self._crude_fits(stage(progress, 0, 0.1))
            self._tables[level] = odds_ratio_table(
                self._design, self.fit, crude, level, stage(progress, 0.1, 1)
            )
        return self._tables[level].copy()

    def separating(self) -> tuple[Separator, ...]:
        """The levels, thresholds and combinations that separate; empty if nothing does."""
        return self._separators

    def notes(self, level: float = 0.95, *, progress: Progress | None = None) -> tuple[str, ...]:
        """What a reader of the odds ratios must know, in plain words."""
        return (
            *self._shrinkage_notes(),
            *self._interaction_notes(),
            *self.fit.notes(level, progress=progress),
        )

    def predict(
        self, rows: pd.DataFrame | Mapping[str, Any], *, method: Literal["flic", "flac", "firth"] = "flic"
    ) -> Floats:
        """Risks for new rows, given by their columns: `predict({"age": 70, "smoker": "yes"})`."""
        return self.fit.predict(self.coding.apply(rows), method=method)

    @cached_property
    def _separators(self) -> tuple[Separator, ...]:
        found = self.fit.separation()
        return find_separators(self._design, found.predicted, set(found.infinite)) if found.infinite else ()

    def _crude_fits(self, progress: Progress | None) -> Mapping[str, FirthFit]:
        design, groups = self._design, self.coding.groups()
        for done, predictor in enumerate(self.coding.predictors):
            if predictor.name not in self._crude:
                X = design.X[[term.name for term in groups[predictor.name,]]]
                report = stage(progress, done / len(groups), (done + 1) / len(groups))
                is_whole_model = len(groups) == 1
                self._crude[predictor.name] = (
                    self.fit if is_whole_model else fit(X, design.y, design.weights, progress=report)
                )
        return self._crude

    def _shrinkage_notes(self) -> list[str]:
        notes = []
        for term, models in against_data(self._design, self.fit, self._crude_fits(None)).items():
            counts = ""
            if term.is_level:
                own, reference = compared_counts(self._design, term)
                counts = f" ({own.events:,}/{own.n:,} against {reference.events:,}/{reference.n:,})"
            notes.append(
                f"For “{term.name}”{counts}, the direction of the {' and '.join(models)} odds ratio "
                "comes from the penalty, not from the data. Report the counts and the interval."
            )
        return notes

    def _interaction_notes(self) -> list[str]:
        notes = []
        for predictor in self.coding.predictors:
            pairs = [pair for pair in self.spec.interactions if predictor.name in pair]
            partners = [
                self.coding.predictor(name) for pair in pairs for name in pair if name != predictor.name
            ]
            if partners:
                where = " and ".join(f"{p.name} is {label(p.reference or 0)}" for p in partners)
                notes.append(
                    f"Because of the interaction, the adjusted odds ratios and p-values of "
                    f"{quoted([predictor.name])} hold where {where}."
                )
        return notes


def fit_data(
    data: pd.DataFrame,
    outcome: str,
    predictors: Sequence[str] | None = None,
    event: object = None,
    *,
    limits: Limits = DEFAULT_LIMITS,
    progress: Progress | None = None,
    **choices: Any,
) -> DataModel:
    """Fit Firth's logistic regression to named columns, leaving out rows with missing values.

    `choices` are the other fields of `ModelSpec`: reference, per, categorical, numeric, interactions, count,
    total, missing, real, recode, allow and decimal. Anything suspicious in a column of the model raises
    `DataQuestion`, which names the choices that settle it.
    """
    spec = ModelSpec(outcome, predictors, None if event is None else label(event), **choices)
    design = build_design(data, spec, limits)
    return DataModel(design, fit(design.X, design.y, design.weights, progress=progress))
