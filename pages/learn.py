"""Why is the estimate infinite, and what does the penalty do?"""

import streamlit as st

from firth_ui.inputs import choice_field
from firth_ui.learn.exhibits import EXHIBITS, go_to

names = list(EXHIBITS)
with st.container(horizontal=True, vertical_alignment="center"):
    st.title("Separation in ten minutes", width="stretch")
    position = choice_field(
        "Exhibit", "exhibit", {name: i for i, name in enumerate(names)}, label_visibility="collapsed"
    )
exhibit = EXHIBITS[names[position]]
lesson = exhibit.lesson

words, stage = st.columns([2, 3], gap="medium")
with words:
    st.header(f"{position + 1}. {lesson.title}", anchor=False)
    st.markdown(f"{lesson.idea}\n\n**Try it.** {lesson.task}")
    exhibit.draw(stage)

st.expander(f"**Check yourself.** {lesson.question}", key=f"answer{position}").markdown(lesson.answer)
with st.container(horizontal=True, vertical_alignment="center"):
    if position > 0:
        st.button("Back", on_click=go_to, args=(names[position - 1],), icon=":material/arrow_back:")
    if position + 1 < len(names):
        following = names[position + 1]
        st.button(f"Next: {following}", key="next", on_click=go_to, args=(following,), type="primary")
    else:
        st.page_link("pages/table.py", label="Now try your own table", icon=":material/grid_view:")
