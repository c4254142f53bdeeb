"""A page whose work is quick, or lasts until something stops it."""

import streamlit as st

from firth_core import FirthError
from firth_ui.hosting.heavy import heavy_work

kind = st.text_input("Work", "quick")
try:
    with heavy_work("Working", large="large" in kind) as progress:
        progress(0.0)
        while "endless" in kind:
            progress(0.5)
    st.text(f"Finished {kind} work")
except FirthError as error:
    st.error(str(error))
