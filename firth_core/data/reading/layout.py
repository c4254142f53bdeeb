"""Find the table on a sheet: its header, and the titles, units, totals and footnotes that are not data."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from firth_core.data.cells.arrays import filled, flags
from firth_core.data.cells.numbers import parse_numbers
from firth_core.data.cells.words import is_missing_word, is_total_word, key, tidy
from firth_core.data.reading.grid import Grid, UnreadableFileError, column_letter
from firth_core.errors import FirthError
from firth_core.phrases import quoted, row_list
from firth_core.types import Flags, Ints

_SAMPLE_ROWS = 100
_END_ROWS = 35
_NUMBER = re.compile(r"""('|=")?[-+−$€£]?[.,]?\d[\d.,'’\s]*(e[-+]?\d+)?\s?[%"]?""", re.IGNORECASE)
_CENSORED = re.compile(r"[<>≤≥]=? ?[\d.,]+")
_REMARK = re.compile(r":$|^# ?\w.* |^sep=|^```")
_FOOTNOTE = re.compile(r"^[*†‡#]|:( |$)")
_STATISTIC = re.compile(
    r"(mean|average|avg|median|sd|std|st\.? ?dev|standard deviation|min(imum)?|max(imum)?|range|iqr|count|n"
    r"|percent(age)?|%|mittelwert|moyenne|media)( ?[:=(].*)?"
)


@dataclass(frozen=True)
class Layout:
    header_row: int
    """Counted from 1; 0 when there is no header."""
    names: dict[int, str]
    units: dict[int, str]
    body: Ints
    notes: tuple[str, ...]


class _Habits:
    """What each column usually holds, from a sample of rows, so as to tell data from everything else."""

    def __init__(self, rows: list[list[str]]) -> None:
        wide = [row for row in rows if sum(map(bool, row)) > 1] or rows
        self.numeric: set[int] = set()
        self.recurring: dict[int, set[str]] = {}
        self.core: set[int] = set()
        self.serial: dict[int, str] = {}
        """The form of identifiers such as P017."""
        for position, cells in enumerate(zip(*wide, strict=True)):
            counts = Counter(filter(None, cells))
            if 2 * counts.total() > len(cells):
                self.core.add(position)
            words: Counter[str] = Counter()
            numbers = sum(n for cell, n in counts.items() if _NUMBER.fullmatch(cell))
            if 2 * numbers <= counts.total():
                for cell, n in counts.items():
                    if not (_NUMBER.fullmatch(cell) or is_missing_word(cell)):
                        words[key(cell)] += n
            if numbers >= max(words.total(), 1):
                self.numeric.add(position)
            elif 2 * sum(n for n in words.values() if n > 1) > words.total():
                self.recurring[position] = {word for word, n in words.items() if n > 1}
            elif len(words) > 2:
                ((form, n),) = Counter(map(_serial_form, words)).most_common(1)
                if 2 * n > len(words):
                    self.serial[position] = form

    @property
    def exist(self) -> bool:
        return bool(self.numeric or self.recurring)

    def data_share(self, row: list[str]) -> float:
        """Of the row's cells in columns that have a habit, the share that follow it."""
        follows = [bool(_NUMBER.fullmatch(row[position])) for position in self.numeric if row[position]]
        follows += [
            key(row[position]) in words for position, words in self.recurring.items() if row[position]
        ]
        return sum(follows) / max(len(follows), 1)

    def coverage(self, row: list[str]) -> int:
        """Group names above the header cover fewer columns than it does, or repeat."""
        return len({row[position] for position in self.core} - {""})

    def is_headings(self, row: list[str]) -> bool:
        return sum(not is_missing_word(row[i]) for i in self.numeric) > 1 and self.is_aside(row)

    def is_aside(self, row: list[str]) -> bool:
        """Not an observation: a note, a legend, a row of units."""
        if _FOOTNOTE.search(row[0]) and 2 * sum(map(bool, row)) <= len(self.core):
            return True
        has_identifier = any(_serial_form(key(row[i])) == form for i, form in self.serial.items())
        if has_identifier and sum(map(bool, row)) > 1:
            return False
        has_words = any(not (is_missing_word(row[i]) or _CENSORED.fullmatch(row[i])) for i in self.numeric)
        if all(row[position] for position in self.core) and not has_words:
            return False
        return not self.data_share(row) if self.exist else sum(map(bool, row)) == 1 < len(self.core)


def _serial_form(word: str) -> str:
    return re.sub(r"\d+", "0", word)


def find_layout(grid: Grid, header_row: int | None = None) -> Layout:
    masks = [filled(column) for column in grid.columns]
    is_used = np.logical_or.reduce(masks)
    used = np.flatnonzero(is_used)
    if not len(used):
        raise UnreadableFileError("The file is empty.")
    habits = _Habits(grid.rows(_sample(used)))
    if header_row is None:
        header_row = _find_header(grid, used[:_SAMPLE_ROWS], habits) + 1
    elif header_row and header_row - 1 not in used:
        raise FirthError(f"Row {header_row} is empty, so it cannot be the header.")
    above, body = used[: used.searchsorted(header_row - 1)], used[used.searchsorted(header_row) :]
    header = grid.rows(np.array([header_row - 1]))[0] if header_row else [""] * len(masks)

    units = _leading_asides(grid, header, body[:3], habits) if header_row else body[:0]
    body = body[len(units) :]
    has_total_on_top = len(body) > 3 and _is_total_on_top(grid, body, habits)
    top_total, body = body[: int(has_total_on_top)], body[int(has_total_on_top) :]
    _check_ending(grid, body)
    footer = _footer(grid, body, habits)
    body = body[: len(body) - len(footer)]
    repeats = _repeats(grid, header, body) if header_row and habits.numeric and len(body) else body[:0]
    body = np.setdiff1d(body, repeats, assume_unique=True) if len(repeats) else body
    if not len(body):
        raise UnreadableFileError("The file has no rows of data below its header.")

    in_use = [position for position, mask in enumerate(masks) if mask[body[0] : body[-1] + 1].any()]
    below = grid.rows(units[:1])[0] if len(units) else [""] * len(masks)
    if any(below[position] and not header[position] for position in in_use) and not _are_units(below):
        header, below = [low or high for low, high in zip(below, header, strict=True)], [""] * len(masks)
    elif (
        len(above) and above[-1] == header_row - 2 and habits.coverage(upper := grid.rows(above[-1:])[0]) > 1
    ):
        header = [low or high for low, high in zip(header, upper, strict=True)]
    names = _names(header, in_use)
    if len(names) < 2:
        raise UnreadableFileError(
            "Only one column was found, and a model needs an outcome and a predictor. If this is a table, "
            "choose the separator between its columns.",
            "separator",
        )

    blank = body[0] + np.flatnonzero(~is_used[body[0] : body[-1]])
    skipped = (
        (above, "above the header"),
        (units, "under the header (units or descriptions)"),
        (top_total, "(totals)"),
        (blank, "(empty)"),
        (repeats, "(the header again)"),
        (footer, "below the data (totals or notes)"),
    )
    notes = [
        f"Skipped {row_list(list(rows + 1))} {why}{_glimpse(grid, rows)}."
        for rows, why in skipped
        if len(rows)
    ]
    if not header_row:
        notes.append("No header was found, so the columns are named by their letters.")
    notes += _check_widths(grid, header_row, body, masks)
    return Layout(
        header_row, names, {i: below[i] for i in names if not is_missing_word(below[i])}, body, tuple(notes)
    )


def _sample(rows: Ints) -> Ints:
    """From all over the sheet, since sorted data look different at each end."""
    spread = rows[:: len(rows) // _END_ROWS + 1]
    return np.unique(np.concatenate([rows[:_END_ROWS], spread, rows[-_END_ROWS:]]))


def _find_header(grid: Grid, positions: Ints, habits: _Habits) -> int:
    """The widest row of labels before the data begin, or -1."""
    best, widest, previous, half = -1, 0, -2, len(habits.core) / 2
    for position, row in zip(positions.tolist(), grid.rows(positions), strict=True):
        width, share = habits.coverage(row), habits.data_share(row)
        is_remark = _REMARK.search(next(filter(None, row))) and width < max(len(habits.core), 3)
        if is_remark:
            pass
        elif (share == 1 and habits.numeric) or (widest > half and (share > 0.5 or not habits.exist)):
            filled_core = sum(bool(row[i]) for i in habits.core)
            if filled_core > half if widest > half else filled_core == len(habits.core) > 2:
                break
        # Of equally wide rows, the first of the last block: a second header row describes the first.
        elif width > widest or (width == widest and position > previous + 1 and not share):
            best, widest = position, width
        previous = position
    return best if best == positions[0] or widest > half else -1


def _leading_asides(grid: Grid, header: list[str], positions: Ints, habits: _Habits) -> Ints:
    rows = grid.rows(positions)
    if habits.numeric:  # a description may repeat its heading, which does not make that word a level
        rows = [["" if key(a) == key(b) else a for a, b in zip(row, header, strict=True)] for row in rows]
    asides = [not any(row) or habits.is_aside(row) for row in rows]
    return positions[: asides.index(False)] if False in asides else positions[:0]


def _are_units(row: list[str]) -> bool:
    return any(re.search(r"^[(\[%-]|/|^(years?|yrs|days|kg|cm|mg|mm)$", key(cell)) for cell in row)


def _is_total_on_top(grid: Grid, body: Ints, habits: _Habits) -> bool:
    (row,) = grid.rows(body[:1])
    return is_total_word(next(filter(None, row))) and _is_summary(grid, row, body[1:], habits)


def _footer(grid: Grid, body: Ints, habits: _Habits) -> Ints:
    tail = body[-_END_ROWS:]
    rows, end = grid.rows(tail), len(body)
    # Under an empty row, a narrower block is a summary or a legend, numbers and all: if it is much
    # narrower than the table, or has headings of its own.
    for start in np.flatnonzero(np.diff(tail) > 1) + 1:
        width = max(sum(map(bool, row)) for row in rows[start:])
        has_headings = any(habits.is_headings(row) for row in rows[start : start + 2])
        if width <= min(len(habits.core) / 2, 3) or (has_headings and width < len(habits.core)):
            rows, end = rows[:start], end - len(rows[start:])
            break
    for row in reversed(rows):
        if end == 1 or not (habits.is_aside(row) or _is_summary(grid, row, body[: end - 1], habits)):
            break
        end -= 1
    return body[end:]


def _is_summary(grid: Grid, row: list[str], earlier: Ints, habits: _Habits) -> bool:
    words = {i: key(cell) for i, cell in enumerate(row) if cell and not _NUMBER.fullmatch(cell)}
    position = min(words, default=0)
    word = words.get(position, "")
    has_gaps = any(not row[i] for i in habits.core)
    if word in habits.recurring.get(position, ()):  # a total hip replacement
        return False
    if not (is_total_word(word) or _STATISTIC.fullmatch(word)):
        # With no label, or one in any language, only the sums give it away.
        is_bare = has_gaps and len(words) <= 1 and not re.search(r"\d", word)
        return is_bare and len(earlier) > 3 and _adds_up(grid, row, earlier, habits, minimum=2)
    if position in habits.numeric:
        return True
    is_first = not any(row[:position])
    if is_total_word(word) and _adds_up(grid, row, earlier, habits, minimum=0):
        return True
    counts_words = any(
        _NUMBER.fullmatch(row[i]) and key(row[i]) not in levels for i, levels in habits.recurring.items()
    )
    if is_first and is_total_word(word) and counts_words:  # the number of Yes in a yes/no column
        return True
    if position in habits.recurring:  # it may be a rare level: Median, ALL, N
        return is_first and has_gaps and len(words) == 1 and word != "n"
    return is_first and (has_gaps or (len(earlier) > 10 and len(words) == 1))


def _adds_up(grid: Grid, row: list[str], earlier: Ints, habits: _Habits, minimum: float) -> bool:
    """Whether a cell is the sum of its column, and no observation could be mistaken for that."""
    for position in (i for i in habits.numeric if row[i]):
        cells = pa.concat_arrays(
            [grid.columns[position].take(earlier), pa.array([row[position]], pa.large_string())]
        )
        *_, total = values = parse_numbers(pc.if_else(filled(cells), cells, None)).read(".")
        parts = values[:-1][values[:-1] > 0]
        if len(parts) > minimum and np.isclose(np.nansum(values[:-1]), total, rtol=1e-6):
            return True
    return False


def _repeats(grid: Grid, header: list[str], body: Ints) -> Ints:
    first = next(position for position, name in enumerate(header) if name)
    candidates = np.flatnonzero(flags(pc.equal(grid.columns[first], header[first])))
    same = candidates[np.array([row == header for row in grid.rows(candidates)], dtype=bool)]
    repeats: Ints = same[(same >= body[0]) & (same <= body[-1])]
    return repeats


def _names(header: list[str], in_use: list[int]) -> dict[int, str]:
    names = {i: tidy(name) for i, name in enumerate(header) if name or i in in_use}
    counts = Counter(names.values())
    return {
        i: name
        if name and counts[name] == 1
        else f"{name} (column {column_letter(i)})"
        if name
        else f"Column {column_letter(i)}"
        for i, name in names.items()
    }


def _glimpse(grid: Grid, rows: Ints) -> str:
    cells = [cell for cell in grid.rows(rows[:1])[0] if cell]
    return f": {quoted([tidy(' '.join(cells))])}" if cells else ""


def _check_ending(grid: Grid, body: Ints) -> None:
    if grid.fields is None or not grid.ends_mid_line or len(body) < 2 or body[-1] != len(grid.fields) - 1:
        return
    last, previous = (key(row[0]) for row in grid.rows(body[:-3:-1]))
    is_summary = is_total_word(last) or _STATISTIC.fullmatch(last)
    is_like_data = _pattern(previous).startswith(_pattern(last))
    is_like_data &= grid.fields[body[-1]] > 1 or last[:1] == previous[:1] or last[:1].isdigit()
    if grid.fields[body[-1]] < grid.fields[body[:-1]].min() and is_like_data and not is_summary:
        raise UnreadableFileError(
            f"The file ends in the middle of row {body[-1] + 1}, so it seems to be truncated. "
            "Save or copy it again, or remove that row."
        )


def _pattern(cell: str) -> str:
    return re.sub(r"[^\W\d]+", "a", re.sub(r"[\d.,-]+", "0", cell))


def _check_widths(grid: Grid, header_row: int, body: Ints, masks: list[Flags]) -> list[str]:
    """A stray separator moves the rest of its row under the wrong headings."""
    if grid.fields is None or not header_row:
        return []
    expected = grid.fields[header_row - 1]
    for mask in masks[expected:]:
        if len(long := body[mask[body]]):
            raise UnreadableFileError(
                f"There are more cells in {row_list(list(long + 1))} than the {expected} in the header "
                f"(row {header_row}). Put quotation marks around any value that contains the separator, "
                "or add the missing column name."
            )
    short = body[grid.fields[body] < min(expected, np.median(grid.fields[body[:_SAMPLE_ROWS]]))]
    return (
        [f"There are too few cells in {row_list(list(short + 1))}; the rest are missing."]
        if len(short)
        else []
    )
