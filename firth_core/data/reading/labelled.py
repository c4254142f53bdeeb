"""SPSS, Stata and SAS files, with their labels and declared missing codes."""

import io
from collections import Counter
from typing import Any

import pandas as pd
import pyreadstat

from firth_core.data.cells.columns import Column, interpret
from firth_core.data.cells.words import is_missing_word, label
from firth_core.data.limits import Limits
from firth_core.data.reading.grid import UnreadableFileError, damaged

PROGRAMS = {"sav": "SPSS", "por": "SPSS", "dta": "Stata", "sas7bdat": "SAS", "xport": "SAS"}
_DECLARE_MISSING = ("sav", "dta", "sas7bdat")


def read_labelled(
    extension: str, encoding: str | None, keep: tuple[str, ...], limits: Limits, content: bytes
) -> tuple[tuple[Column, ...], dict[str, str], dict[str, dict[str, str]]]:
    """The columns, the description of each, and the codes behind their labels."""
    reader = getattr(pyreadstat, f"read_{extension}")
    options: dict[str, Any] = {"user_missing": True} if extension in _DECLARE_MISSING else {}
    if encoding and extension != "por":
        options["encoding"] = encoding
    try:
        _, meta = reader(io.BytesIO(content), metadataonly=True, **options)
        limits.check_shape(meta.number_rows or 0, meta.number_columns)
        if not meta.number_rows:  # some formats do not say how long they are
            options["row_limit"] = min(limits.rows, limits.cells // max(meta.number_columns, 1)) + 1
        raw, meta = reader(io.BytesIO(content), **options)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError, OverflowError):
        raise damaged(f"{PROGRAMS[extension]} file") from None
    limits.check_shape(*raw.shape)
    if raw.empty:
        raise UnreadableFileError("The file has no rows of data.")
    raw.index = pd.RangeIndex(1, len(raw) + 1, name="row")

    columns, codes = [], {}
    for name, values in raw.items():
        labels = meta.variable_value_labels.get(name, {})
        declared = values.isin(meta.missing_user_values.get(name, []))
        for span in meta.missing_ranges.get(name, []):
            declared |= values.between(span["lo"], span["hi"])
        distinct = values[~declared].dropna().unique()
        is_category = labels and 2 * pd.Index(distinct).isin(list(labels)).sum() >= len(distinct)
        declared |= values.isin(
            [
                code
                for code, text in labels.items()
                if is_missing_word(text, keep, among_numbers=not is_category)
            ]
        )
        found = Counter(map(label, values[declared]))
        values = values.mask(declared).infer_objects()
        if is_category:
            texts = {code: labels.get(code) or label(code) for code in sorted(values.dropna().unique())}
            codes[name] = {text: label(code) for code, text in texts.items()}
            values = values.map(texts).astype(pd.CategoricalDtype(list(codes[name]), ordered=True))
        columns.append(interpret(str(name), values, keep=keep).with_missing_codes(found))
    descriptions = {name: text for name, text in meta.column_names_to_labels.items() if text}
    return tuple(columns), descriptions, codes
