"""The former name of `firth_ui.your_data.text`."""

from firth_ui.your_data.text import *  # noqa: F403
