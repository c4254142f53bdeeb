"""Where the data come from: a file, pasted cells or the simulated cohort."""

import streamlit as st

from firth_ui.display import literal
from firth_ui.hosting.privacy import forget_uploads
from firth_ui.hosting.settings import where_data_go
from firth_ui.your_data.workspace import Workspace, clear_workspace, open_workspace

_ROUND = "source_round"  # part of the widgets' keys: a new key is the only way to empty an uploader


def source_inputs(workspace: Workspace) -> None:
    turn = st.session_state.setdefault(_ROUND, 0)
    upload, paste = f"upload_{turn}", f"paste_{turn}"
    st.file_uploader(
        "CSV, Excel, ODS, SPSS, Stata or SAS file", key=upload, on_change=_take_upload, args=(upload,)
    )
    with st.container(horizontal=True, gap="xsmall"):
        popover = st.popover(
            "Paste cells", icon=":material/content_paste:", key=f"paste_box_{turn}", on_change="rerun"
        )
        with popover, st.form(f"paste_form_{turn}", border=False):
            st.text_area("Cells copied from a spreadsheet, with their column names", key=paste, height=160)
            st.form_submit_button("Use these cells", on_click=_take_paste, args=(paste,))
        st.button(
            "Clear my data", icon=":material/delete:", disabled=workspace.origin == "example", on_click=_clear
        )
    st.caption(literal(where_data_go()))


def _take_upload(key: str) -> None:
    if file := st.session_state[key]:
        open_workspace("upload", file.name, file.getvalue())
        _empty_widgets()


def _take_paste(key: str) -> None:
    open_workspace("paste", "pasted-cells.tsv", st.session_state[key].encode(errors="replace"))
    _empty_widgets()


def _clear() -> None:
    clear_workspace()
    _empty_widgets()


def _empty_widgets() -> None:
    forget_uploads()
    st.session_state[_ROUND] += 1
