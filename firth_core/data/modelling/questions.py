"""Doubts about the data that only the user can settle, each with the choices that settle it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from firth_core.data.modelling.spec import ModelSpec
from firth_core.errors import FirthError

QuestionKind = Literal[
    "event",
    "stray-outcome",
    "text-among-numbers",
    "missing-code",
    "identifier",
    "decimal-mark",
    "subtotals",
    "tick-box",
]


@dataclass(frozen=True)
class Choice:
    """One answer: `value` is added to the `fit_data` keyword `option`."""

    label: str
    option: str
    value: Any

    def apply(self, spec: ModelSpec) -> ModelSpec:
        return spec.adding(self.option, self.value)


class DataQuestion(FirthError):
    """Nothing is fitted until one of `choices` is applied, or the data are corrected.

    `message` states the doubt; str() adds the keyword argument for each choice.
    """

    def __init__(
        self,
        kind: QuestionKind,
        message: str,
        column: str,
        values: Sequence[str],
        rows: Sequence[object],
        choices: Sequence[Choice],
    ) -> None:
        super().__init__(kind, message, column, values, rows, choices)
        self.kind, self.message, self.column = kind, message, column
        self.values, self.rows, self.choices = tuple(values), tuple(rows), tuple(choices)

    def __str__(self) -> str:
        lines = [
            f"  {choice.label}: {choice.option}={list(v) if isinstance(v := choice.value, tuple) else v!r}"
            for choice in self.choices
        ]
        return "\n".join([self.message, *lines])
