"""Why is the estimate infinite, and what does the penalty do?"""

from pathlib import Path

import streamlit as st

from firth_ui.inputs import choice_field
from firth_ui.learn.exhibits import EXHIBITS, go_to

names = list(EXHIBITS)
with st.container(horizontal=True, vertical_alignment="center"):
    st.title("Separation in ten minutes", anchor="lesson", width="stretch")
    positions = {name: position for position, name in enumerate(names)}
    position = choice_field("Exhibit", "exhibit", positions, label_visibility="collapsed", wrap=True)
    # Beside the picker and not at the foot, because a rerun leaves the page scrolled where it was.
    following, last = names[(position + 1) % len(names)], position + 1 == len(names)
    st.button("Start again" if last else "Next", key="next", on_click=go_to, args=(following,))
exhibit = EXHIBITS[names[position]]
lesson = exhibit.lesson

words, stage = st.columns([2, 3], gap="medium")
with words:
    st.header(f"{position + 1}. {lesson.title}", anchor=False)
    st.markdown(f"{lesson.idea}\n\n**Try it.** {lesson.task}")
    exhibit.draw(stage)

st.expander(f"**Check yourself.** {lesson.question}", key=f"answer{position}").markdown(lesson.answer)
if last:
    table_page = Path(__file__).with_name("table.py")
    st.page_link(table_page, label="Now try your own table", icon=":material/grid_view:")
else:
    st.markdown(f"Next comes **{following}**: [go to the top](#lesson) and press Next.")
