"""Why is the estimate infinite, and what does the penalty do?"""

from pathlib import Path

import streamlit as st

from firth_ui.inputs import choice_field
from firth_ui.learn.exhibits import EXHIBITS, go_to, opened_at_the_top

names = list(EXHIBITS)
with st.container(horizontal=True, vertical_alignment="center"):
    st.title("Separation in ten minutes", anchor=False, width="stretch")
    positions = {name: position for position, name in enumerate(names)}
    position = choice_field("Exhibit", "exhibit", positions, label_visibility="collapsed", wrap=True)
exhibit = EXHIBITS[names[position]]
lesson = exhibit.lesson

with opened_at_the_top(position):
    words, stage = st.columns([2, 3], gap="medium")
    with words:
        st.header(f"{position + 1}. {lesson.title}", anchor=False)
        st.markdown(f"{lesson.idea}\n\n**Try it.** {lesson.task}")
        exhibit.draw(stage)

    question, onward = st.columns([4, 1], gap="medium")
    question.expander(f"**Check yourself.** {lesson.question}", key=f"answer{position}").markdown(
        lesson.answer
    )
    if position + 1 < len(names):
        following = names[position + 1]
        onward.button(
            f"Next: {following}",
            key="next",
            on_click=go_to,
            args=(following,),
            icon=":material/arrow_forward:",
            icon_position="right",
            width="stretch",
        )
    else:
        table_page = Path(__file__).with_name("table.py")
        onward.page_link(table_page, label="Now try your own table", icon=":material/grid_view:")
