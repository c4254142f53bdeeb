"""Both fits, revealed one step at a time."""

import altair as alt
import numpy as np
import pandas as pd

from firth_ui.charts import base
from firth_ui.charts.lesson.style import LABEL, TALL, finished, fixed_scale
from firth_ui.document import Figure, Table
from firth_ui.formatting import significant


def steps_figure(ml: pd.DataFrame, firth: pd.DataFrame, step: int, labels: tuple[str, str]) -> Figure:
    """`labels` are the current estimates of maximum likelihood and of Firth's method."""
    shown, methods = step + 1, [base.ML, base.FIRTH]
    coef, se = (np.array([fit[name].to_numpy()[:shown] for fit in (ml, firth)]) for name in ("coef", "se"))
    data = {
        "steps": {
            "step": np.tile(np.arange(shown, dtype=float), 2),
            "coef": coef.ravel(),
            "low": (coef - se).ravel(),
            "high": (coef + se).ravel(),
            "method": np.repeat(methods, shown),
        },
        "now": {"step": [float(step)] * 2, "coef": coef[:, -1], "label": labels, "above": [True, False]},
    }

    def numbers() -> Table:
        values = np.column_stack([coef[0], se[0], coef[1], se[1]])
        rows = [[str(i), *(significant(value, 4) for value in row)] for i, row in enumerate(values)]
        return Table("The steps so far", ["Step", "ML estimate", "ML SE", "Firth estimate", "Firth SE"], rows)

    alt_text = (
        "The log odds ratio at each step: maximum likelihood keeps climbing while Firth's method settles."
    )
    finding = f"At step {step} they are at {labels[0]} and {labels[1]}."
    return Figure("Step by step", alt_text, _spec(len(ml) - 1), data, numbers, finding)


@base.cached_spec
def _spec(last_step: int) -> alt.TopLevelMixin:
    x = alt.X("step:Q", title="Step of the fit", scale=fixed_scale(0, last_step))
    x = x.axis(values=list(range(last_step + 1)), format="d")
    y = alt.Y("coef:Q", title="Log odds ratio", scale=fixed_scale(-4, 20))
    steps, color = base.layer("steps").encode(x=x), base.method_style(legend=False)["color"]
    side = alt.ExprRef(f"datum.step > {last_step * 0.7} ? 'right' : datum.step < 2 ? 'left' : 'center'")
    return finished(
        steps.mark_area(opacity=0.13, clip=True, aria=False).encode(
            y=alt.Y("low:Q", title="Log odds ratio"), y2="high:Q", color=color
        ),
        steps.mark_line(strokeWidth=3).encode(y=y, **base.method_style()),
        steps.mark_circle(size=55, opacity=1, aria=False).encode(y=y, color=color),
        base.layer("now")
        .mark_text(align=side, dy=alt.ExprRef("datum.above ? -18 : 18"), fontWeight=600, **LABEL)
        .encode(x=x, y=y, text="label:N"),
        height=TALL,
        title="The estimate, shaded ± one standard error",
    )
