"""The 2×2 page's inputs, laid out as the table itself and kept in the URL."""

from contextlib import suppress
from dataclasses import dataclass

import streamlit as st

from firth_core import PUBLISHED_TABLES, FirthError, Table2x2
from firth_core.fourfold.table import check_count
from firth_ui import formatting
from firth_ui.inputs import IN_URL, NumberField, level_field, mirror
from firth_ui.table_text import Names

CELLS = "abcd"
CURRENT_TABLE = "current_table"  # the session's key for the table that the power page can take
_NAMES = {"exposed": "Exposed group", "unexposed": "Reference group", "outcome": "Outcome"}
_EXAMPLE = PUBLISHED_TABLES[0]
_PRESETS = {published.name: published for published in PUBLISHED_TABLES}
_NAME_LENGTH = 60
_GRID = [5, 3.5, 3.5, 2]


@dataclass(frozen=True)
class TableForm:
    """What was typed. Reading the table raises FirthError, naming the cell or the cause."""

    texts: list[str]
    names: Names
    level: NumberField

    def table(self) -> Table2x2:
        table = _parse(self.texts, self.names)
        table.require_information(self.names.exposed, self.names.unexposed)
        return table


def table_form() -> TableForm:
    header, *rows, footer = (
        st.columns(_GRID, gap="xsmall", vertical_alignment="center", wrap=False) for _ in range(4)
    )
    with header[0]:
        outcome = _name("outcome")
    for column, title in zip(header[1:], ("Yes", "No", "Total"), strict=True):
        column.markdown(f"**{title}**", text_alignment="right" if title == "Total" else "left")
    groups, texts = [], []
    for row, group, keys in zip(rows, ("exposed", "unexposed"), ("ab", "cd"), strict=True):
        with row[0]:
            groups.append(_name(group))
        for column, key, kind in zip(row[1:], keys, ("events", "non-events"), strict=False):
            label, default = f"{group.capitalize()} {kind}", str(getattr(_EXAMPLE.table, key))
            options = {"label_visibility": "collapsed", "autocomplete": "off", **IN_URL}
            texts.append(column.text_input(label, default, key=key, **options) or "")
    names = Names(*groups, outcome)

    totals = [formatting.NO_VALUE] * 5
    with suppress(FirthError):  # the page reports it, below the inputs
        table = _parse(texts, names)
        totals = list(
            map(formatting.count, (table.exposed, table.unexposed, table.events, table.non_events, table.n))
        )
    footer[0].markdown("**Total**")
    for column, total in zip((rows[0][3], rows[1][3], *footer[1:]), totals, strict=True):
        column.text(total)

    with st.container(horizontal=True, gap="xsmall"):
        st.button(
            "Swap groups",
            on_click=_swap,
            args=(("a", "c"), ("b", "d"), ("exposed", "unexposed")),
            icon=":material/swap_vert:",
        )
        st.button("Swap outcomes", on_click=_swap_outcomes, icon=":material/swap_horiz:")
    preset, confidence = st.columns([3, 2], gap="xsmall", wrap=False)
    current = next(
        (name for name, known in _PRESETS.items() if list(map(str, known.table.cells)) == texts), None
    )
    preset.selectbox(
        "Published example",
        _PRESETS,
        None,
        placeholder="Your own table",
        **mirror("preset", current, _load_preset),
    )
    with confidence:
        return TableForm(texts, names, level_field())


def _name(key: str) -> str:
    typed = st.text_input(
        _NAMES[key],
        getattr(_EXAMPLE, key),
        _NAME_LENGTH,
        key,
        label_visibility="collapsed",
        placeholder=_NAMES[key],
        **IN_URL,
    )
    return " ".join((typed or "").split())[:_NAME_LENGTH] or str(getattr(Names, key))


def _parse(texts: list[str], names: Names) -> Table2x2:
    labels = [f"The count for {cell}" for cell in names.cells]
    counts = (
        check_count(formatting.parse_number(text, label, whole=True), label)
        for text, label in zip(texts, labels, strict=True)
    )
    return Table2x2(*counts)


def _swap(*pairs: tuple[str, str]) -> None:
    state = st.session_state
    for first, second in pairs:
        state[first], state[second] = state[second], state[first]


def _swap_outcomes() -> None:
    """The outcome's name follows its counts, so that the sentence stays true."""
    _swap(("a", "b"), ("c", "d"))
    name = st.session_state["outcome"].strip() or Names.outcome
    opposite = name.removeprefix("Absence of ") if name.startswith("Absence of ") else f"Absence of {name}"
    st.session_state["outcome"] = opposite


def _load_preset(name: str) -> None:
    if published := _PRESETS.get(name):
        for key in CELLS:
            st.session_state[key] = str(getattr(published.table, key))
        for key in _NAMES:
            st.session_state[key] = getattr(published, key)
