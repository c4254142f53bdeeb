"""The 2×2 page's parts. `text` also serves the command line, so it needs no Streamlit."""
