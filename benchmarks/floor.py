"""The least that a Streamlit page can do: one input and no chart."""

import streamlit as st

st.text(f"The count is {st.text_input('Count', '10')}")
