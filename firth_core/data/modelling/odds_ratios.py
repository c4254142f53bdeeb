"""The table that a journal asks for: counts, then crude and adjusted odds ratios on the same rows."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from firth_core.data.modelling.coding import Term
from firth_core.data.modelling.design import Count, Design
from firth_core.regression import FirthFit
from firth_core.stages import stage
from firth_core.types import Progress

_ESTIMATES = {"odds_ratio": "or", "or_lower": "lower", "or_upper": "upper", "p_value": "p"}
_COLUMNS = (
    *("variable", "level", "kind", "term", "per", "events", "n"),
    *(f"{model}_{name}" for model in ("crude", "adjusted") for name in (*_ESTIMATES.values(), "joint_p")),
    *("crude_against_data", "adjusted_against_data"),
)


def odds_ratio_table(
    design: Design, adjusted: FirthFit, crude: Mapping[str, FirthFit], level: float, progress: Progress | None
) -> pd.DataFrame:
    summary = adjusted.summary(level, progress=stage(progress, 0, 0.6))
    adjusted.separation(progress=stage(progress, 0.6, 0.7))
    against = against_data(design, adjusted, crude)
    groups = design.coding.groups()
    rows = []
    for done, (columns, terms) in enumerate(groups.items()):
        report = stage(progress, 0.7 + 0.3 * done / len(groups), 0.7 + 0.3 * (done + 1) / len(groups))
        names = [term.name for term in terms]
        models = {"adjusted": (adjusted, summary)}
        if len(columns) == 1:
            alone = crude[columns[0]]
            models["crude"] = (alone, alone.summary(level, terms=names, progress=stage(report, 0, 0.5)))
        shared: dict[str, Any] = {"variable": " × ".join(columns)}
        for model, (fitted, estimates) in models.items():
            shared[f"{model}_joint_p"] = (
                fitted.joint_test(names, progress=stage(report, 0.5, 0.5)).p_value
                if len(names) > 1
                else estimates.at[names[0], "p_value"]
            )
        for row, term in _rows(design, columns, terms):
            if term is not None:
                for model, (_, estimates) in models.items():
                    row |= {f"{model}_{new}": estimates.at[term.name, old] for old, new in _ESTIMATES.items()}
                row |= {f"{model}_against_data": True for model in against.get(term, ())}
            rows.append({"crude_against_data": False, "adjusted_against_data": False} | shared | row)
    if progress:
        progress(1)
    return pd.DataFrame(rows, columns=list(_COLUMNS))


def _rows(
    design: Design, columns: tuple[str, ...], terms: Sequence[Term]
) -> list[tuple[dict[str, Any], Term | None]]:
    predictors = [design.coding.predictor(name) for name in columns]
    first = predictors[0]
    by_levels: dict[tuple[str | None, ...], Term | None] = {term.levels: term for term in terms}
    if len(columns) == 1 and first.levels:
        by_levels = {(first.reference,): None, **by_levels}
    rows = []
    for levels, term in by_levels.items():
        count = design.count(design.rows_with(columns, levels))
        kind = "interaction" if len(columns) > 1 else "number" if not first.levels else "level"
        parts = [
            p.term_name(None) if part is None else part for p, part in zip(predictors, levels, strict=True)
        ]
        row = {
            "level": "" if kind == "number" else " × ".join(parts),
            "kind": kind if term else "reference",
            "term": term.name if term else "",
            "per": first.per if kind == "number" else np.nan,
            "events": count.events,
            "n": count.n,
        }
        rows.append((row, term))
    return rows


def compared_counts(design: Design, term: Term) -> tuple[Count, Count]:
    """Of a category's term: its level, then the reference."""
    reference = design.coding.predictor(term.columns[0]).reference
    return (
        design.count(design.rows_with(term.columns, term.levels)),
        design.count(design.rows_with(term.columns, (reference,))),
    )


def against_data(design: Design, adjusted: FirthFit, crude: Mapping[str, FirthFit]) -> dict[Term, list[str]]:
    """The terms whose "crude" or "adjusted" odds ratio takes its direction from the penalty."""
    infinite, coef = adjusted.separation().infinite, adjusted.coef
    found: dict[Term, list[str]] = {}
    for term in design.coding.terms:
        counts = compared_counts(design, term) if term.is_level else None
        if counts and _is_against_counts(*counts, crude[term.columns[0]].coef[term.name]):
            found[term] = ["crude"]
        # With a sign of 0, the data send the estimate to either infinity.
        sign = infinite.get(term.name)
        is_open = sign == 0 and term in found
        is_alone = len(design.coding.predictors) == 1 and term in found
        if (sign or 0) * coef[term.name] < 0 or is_open or is_alone:
            found.setdefault(term, []).append("adjusted")
    return found


def _is_against_counts(level: Count, reference: Count, coef: float) -> bool:
    """The risks point the other way, or are both 0 or both 1 and point nowhere."""
    direction = np.sign(level.events * reference.n - reference.events * level.n)
    shift = round(coef, 6)
    return bool(direction * shift < 0 or (direction == 0 and shift and level.events in (0, level.n)))
