"""The app's server around a page that fails while handling what the visitor typed."""

import warnings

import pandas as pd
import streamlit as st

from firth_ui.hosting import process


def main():
    if cell := st.text_input("Cell"):
        warnings.warn(f"odd cell {cell}", stacklevel=1)
        st.dataframe(pd.DataFrame({"mixed": [1, cell]}))  # Streamlit logs why Arrow refused it
        try:
            float(cell)
        except ValueError as error:
            raise KeyError(cell) from error


app = st.App(main, lifespan=process.lifespan, on_script_error=process.apologize)
