"""The 2×2 page's inputs, laid out as the table itself and kept in the URL."""

from contextlib import suppress
from dataclasses import dataclass

import streamlit as st

from firth_core import PUBLISHED_TABLES, FirthError, Table2x2
from firth_core.fourfold.table import CELL_NAMES, check_count
from firth_ui import formatting
from firth_ui.inputs import IN_URL, NumberField, level_field, mirror
from firth_ui.table_text import Names

CELLS = "abcd"
CURRENT_TABLE = "current_table"  # the session's key for the table that the power page can take
_NAMES = {"exposed": "Exposed group", "unexposed": "Reference group", "outcome": "Outcome"}
_EXAMPLE = PUBLISHED_TABLES[0]
_PRESETS = {published.name: published for published in PUBLISHED_TABLES}
_SOURCES = "  \n".join(f"{published.name}: {published.source}" for published in PUBLISHED_TABLES)
_NAME_LENGTH = 60
# Streamlit's own columns cannot get narrow enough for four to fit on a phone.
_GRID_STYLE = """<style>
.st-key-counts { display: grid; grid-template-columns: 8fr 5fr 5fr 4fr; gap: 0.5rem; align-items: center; }
.st-key-counts > * { min-width: 0; }
.st-key-counts .stText { padding-left: 0.8rem; font-weight: 600; overflow-wrap: anywhere; }
</style>"""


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
    st.html(_GRID_STYLE)
    with st.container(key="counts"):
        outcome = _name("outcome")
        for title in ("Yes", "No", "Total"):
            st.text(title)
        groups, texts, places = [], [], []
        for group, keys in (("exposed", "ab"), ("unexposed", "cd")):
            groups.append(_name(group))
            texts += [_cell(key) for key in keys]
            places.append(st.container())
        st.text("Total")
        names, totals = Names(groups[0], groups[1], outcome), [formatting.NO_VALUE] * 5
        with suppress(FirthError):  # the page reports it, beside the inputs
            table = _parse(texts, names)
            sums = table.exposed, table.unexposed, table.events, table.non_events, table.n
            totals = list(map(formatting.count, sums))
        for place, total in zip(places, totals, strict=False):
            place.text(total)
        for total in totals[2:]:
            st.text(total)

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
        help=_SOURCES,
        **mirror("preset", current, _load_preset),
    )
    with confidence:
        return TableForm(texts, names, level_field())


def _cell(key: str) -> str:
    label, default = CELL_NAMES[CELLS.index(key)], str(getattr(_EXAMPLE.table, key))
    return (
        st.text_input(label, default, key=key, label_visibility="collapsed", autocomplete="off", **IN_URL)
        or ""
    )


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
