"""What the lesson's plots share."""

from typing import Any

import altair as alt

from firth_ui.charts.base import TEXT_COLOR

TALL = 440  # fills a projector's screen beside the prose
LABEL: dict[str, Any] = {"color": TEXT_COLOR, "fontSize": 13, "aria": False}


def finished(*layers: alt.Chart, height: int, title: str = "") -> alt.TopLevelMixin:
    """The layers as one chart. Each keeps its own legend, so that a line's colour and dash share one."""
    chart = alt.layer(*layers).resolve_scale(
        color="independent", strokeDash="independent", shape="independent"
    )
    heading = {"title": alt.Title(title, fontSize=14, fontWeight=600, offset=6)} if title else {}
    return chart.properties(height=height, **heading)  # type: ignore[no-any-return]


def fixed_scale(low: float, high: float) -> alt.Scale:
    """Axes hold still while a control moves, so that only the data do."""
    return alt.Scale(domain=[low, high], nice=False, zero=False)
