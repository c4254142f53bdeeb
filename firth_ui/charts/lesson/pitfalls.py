"""An odds ratio that points against the data, and predicted risks that are too high."""

import altair as alt
import numpy as np
import pandas as pd

from firth_ui.charts import base
from firth_ui.charts.lesson.style import LABEL, TALL, finished
from firth_ui.document import Dataset, Figure, Table
from firth_ui.formatting import estimate, fixed, percent, significant

_SOURCES = ["Observed", base.FIRTH, "FLIC", "FLAC"]
_GROUPS = {"exposed": "Exposed", "unexposed": "Unexposed", "everyone": "Everyone"}


def against_the_data_figure(ratios: pd.DataFrame, size: int) -> Figure:
    ratio = float(ratios["odds_ratio"][size])
    data: dict[str, Dataset] = {
        "ratios": {"size": ratios.index.to_numpy(float)}
        | {name: ratios[name].to_numpy() for name in ratios.columns},
        "now": {"size": [float(size)], "odds_ratio": [ratio], "label": [significant(ratio)]},
    }

    def numbers() -> Table:
        rows = [[str(exposed), estimate(*values)] for exposed, *values in ratios.itertuples()]
        return Table("With no exposed events", ["Exposed patients", "Firth odds ratio (95% interval)"], rows)

    alt_text = (
        "Firth's odds ratio falls as the exposed group with no events grows, and its interval always "
        "includes 1."
    )
    finding = f"With {size} exposed patients it is {significant(ratio)}."
    return Figure("Odds ratio with no exposed events", alt_text, _ratio_spec(), data, numbers, finding)


@base.cached_spec
def _ratio_spec() -> alt.TopLevelMixin:
    title = "Odds ratio (log scale)"
    x = alt.X("size:Q", title="Exposed patients, none with the event", axis=alt.Axis(tickCount=5))
    y = alt.Y("odds_ratio:Q", title=title, scale=alt.Scale(type="log", domain=[0.001, 300], nice=False))
    y = y.axis(values=[0.001, 0.01, 0.1, 1, 10, 100], format="~g")
    ratios, now = base.layer("ratios").encode(x=x), base.layer("now").encode(x=x, y=y)
    return finished(
        ratios.mark_line(color=base.FIRTH_COLOR, strokeWidth=3).encode(y=y),
        ratios.mark_area(color=base.FIRTH_COLOR, opacity=0.13, aria=False).encode(
            y=alt.Y("lower:Q", title=title), y2="upper:Q"
        ),
        base.layer("now").mark_rule(color=base.TEXT_COLOR, aria=False).encode(y=alt.YDatum(1)),
        now.mark_circle(color=base.FIRTH_COLOR, size=130, opacity=1, aria=False),
        now.mark_text(
            dy=alt.ExprRef("datum.odds_ratio > 1 ? -16 : 18"), dx=8, fontWeight=600, **LABEL
        ).encode(text="label:N"),
        height=TALL,
        title="Firth's odds ratio and 95% interval",
    )


def risks_figure(risks: pd.DataFrame) -> Figure:
    values = risks[list(_GROUPS)].to_numpy()
    data: dict[str, Dataset] = {
        "risks": {
            "risk": values.ravel(),
            "source": np.repeat(_SOURCES, len(_GROUPS)),
            "group": list(_GROUPS.values()) * len(_SOURCES),
            "label": [
                f"{source} {percent(risk)}"
                for source, row in zip(_SOURCES, values, strict=True)
                for risk in row
            ],
        }
    }

    def numbers() -> Table:
        rows = [
            [source, *map(percent, row), fixed(events)]
            for source, row, events in zip(_SOURCES, values, risks["events"], strict=True)
        ]
        return Table("Observed and predicted risks", ["Source", *_GROUPS.values(), "Events"], rows)

    overall = ", ".join(
        f"{source} {percent(risk, 2)}" for source, risk in zip(_SOURCES, values[:, -1], strict=True)
    )
    alt_text = (
        "Observed risks beside those predicted by Firth's method, FLIC and FLAC. Firth's are the highest."
    )
    return Figure("Predicted risks", alt_text, _risks_spec(), data, numbers, f"Over everyone: {overall}.")


@base.cached_spec
def _risks_spec() -> alt.TopLevelMixin:
    bars = base.layer("risks").encode(
        x=alt.X("risk:Q", title="Risk of the event", axis=alt.Axis(format=".1~%", tickCount=4)),
        y=alt.Y(
            "group:N",
            title=None,
            sort=list(_GROUPS.values()),
            axis=alt.Axis(labelAngle=-90, labelAlign="center", labelPadding=12),
        ),
        yOffset=alt.YOffset("source:N", sort=_SOURCES, scale=alt.Scale(paddingInner=0.15)),
    )
    color = (
        alt.when(alt.datum.source == base.FIRTH)
        .then(alt.value(base.FIRTH_COLOR))
        .otherwise(alt.value(base.NEUTRAL_COLOR))
    )
    return finished(
        bars.mark_bar(aria=False).encode(color=color),
        bars.mark_text(align="left", dx=5, baseline="middle", **LABEL).encode(text="label:N"),
        height=TALL,
        title="Observed and predicted risks",
    )
