"""Spot likely missing codes and identifiers, without raising alarms on real values."""

import re
from difflib import SequenceMatcher

import numpy as np

from firth_core.data.cells.columns import Column
from firth_core.data.cells.words import key, label
from firth_core.types import Floats

_CODE = re.compile(r"-?(?:[789]|(9+[6789]|8{2,}|7{2,})|9{2,}\.9+|6{3,})|-1")
_ID_NAME = re.compile(
    r"(?:^|[\W_])(?:id|ids|mrn|uid|identifier)$|^id[\W_]|^(?:pat|pt|subj|subject|patient|p)id$"
)
_COUNTER_NAME = re.compile(
    r"(?:patient|pat|pt|subject|subj|participant|record|case|study|serial|hospital|nhs|row|obs|index|"
    r"no|nr|num|number|seq|seqn|unnamed: \d+|column [a-z]+|[\W_])+"
)
_MEASURE_NAME = re.compile(r"^[a-z]\d*$|age|dose|day|week|month|year|time|hour|score|level|rank|order|visit")


def missing_codes(column: Column) -> list[str]:
    """Values such as 999 or -99 that lie far from all the others."""
    if column.kind == "number":
        return [label(code) for code in _far_codes(column.values.dropna().to_numpy())]
    numeric = [level for level in column.levels if re.fullmatch(r"-?\d+(\.\d+)?", level)]
    if len(numeric) == len(column.levels):
        values = np.array(numeric, dtype=float)[column.values.cat.codes[column.values.notna()]]
        return [label(code) for code in _far_codes(values)]
    codes = [level for level in numeric if _CODE.fullmatch(level) and level not in ("7", "8")]
    has_digits = any(re.search(r"\d", level) for level in column.levels if level not in codes)
    return [] if has_digits else codes


def _far_codes(values: Floats) -> list[float]:
    distinct, counts = np.unique(values, return_counts=True)
    low = _code_run(distinct[:4])
    high = _code_run(distinct[:-5:-1])
    for top in range(high, -1, -1):
        for bottom in range(low, -1, -1):
            rest = distinct[bottom : max(len(distinct) - top, 0)]
            ends = [*range(bottom), *range(len(distinct) - top, len(distinct))]
            if len(rest) and all(_is_far(distinct[i], counts[i], rest, len(values)) for i in ends):
                return [float(distinct[i]) for i in ends]
    return []


def _code_run(extremes: Floats) -> int:
    is_code = [value == 0 or bool(_CODE.fullmatch(label(value))) for value in extremes]
    return [*is_code, False].index(False)


def _is_far(code: float, count: int, rest: Floats, n: int) -> bool:
    low, high = float(rest[0]), float(rest[-1])
    spread, gap = high - low, max(code - high, low - code)
    whole = bool((rest == rest.round()).all())
    if code < 0:
        if code == -1:  # also a real step below 0 on a scale, or the partner of +1
            return low >= 0 and len(rest) > 2 and (low > 1 or (not whole and len(rest) > 10))
        return code < low and ((low >= 0 and (code <= -77 or gap > spread / 2 or count > 1)) or gap > spread)
    if code == 0:  # a height of 0, but not a dose of 0 in the untreated
        return low > 0 and gap > spread and len(rest) > 10 and count < n / 10
    if code < low:
        return code > 900 and count > 1 and gap > spread / 4 and len(rest) > 10
    if code < 10:  # 9 among the codes 1 to 5, but not the tail of a count
        return code > 7 and whole and 0 <= low < high <= (5 if count > 2 and code == 9 else 3)
    if code < 1.2 * high:
        return False
    if code < 100 and code != 99:  # 77, 88 and 98 are also ages, weights and saturations
        return gap > 2 * spread and code > 2 * high
    share_of_spread = 1 if count == 1 else 0.25 if code > 900 else 1 if count == 2 else 0.5
    return gap > share_of_spread * spread and (len(rest) > 1 or code > 2 * high)


def misspellings(column: Column) -> list[tuple[str, str]]:
    """Rare levels that are a slip of the finger from a common one: "Sevre" beside "Severe"."""
    if not column.levels:
        return []
    counts = column.values.value_counts()
    common = [str(level) for level, n in counts.items() if n > 2]
    found = []
    for rare in (str(level) for level, n in counts.items() if n <= 2):
        for level in common:
            is_swap = len(rare) > 2 and sorted(key(rare)) == sorted(key(level))
            is_near = len(rare) > 3 and SequenceMatcher(None, key(rare), key(level)).ratio() > 0.82
            if (is_swap or is_near) and not re.search(r"\d|\b(\w|[ivx]+)$", key(rare)):
                found.append((rare, level))
    return found


def is_identifier(column: Column, *, grouped: bool) -> bool:
    """Whether the column tells subjects apart. In `grouped` data, each row may rightly have its own level."""
    if column.kind == "text":
        return True
    values = column.values.dropna()
    distinct = values.nunique()
    if column.kind != "number":
        return not grouped and (distinct == len(values) > 4 or distinct > max(10, len(values) / 2))
    if distinct < 5 or (values != values.round()).any():
        return False
    name = key(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column.name))
    if _ID_NAME.search(name):
        return distinct == len(values) or distinct > max(10, len(values) / 4)
    if _COUNTER_NAME.fullmatch(name):
        return distinct > 0.9 * len(values)
    counts_rows = distinct == len(values) >= 30 and values.max() - values.min() + 1 == distinct
    return bool(counts_rows and not grouped and not _MEASURE_NAME.search(name))
