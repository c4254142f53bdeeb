"""One term's estimate and standard error, step by step, under both methods."""

from typing import Any

import altair as alt
import numpy as np

from firth_core.regression import FirthFit
from firth_ui import formatting
from firth_ui.charts import base
from firth_ui.document import Figure, Table

_ALT = "The log odds ratio and its standard error at each step, by Firth's method and by maximum likelihood."


def divergence_figure(model: FirthFit, term: str, *, name: str, height: int = 350) -> Figure:
    """`name` says whose odds ratio it is, such as "smokers against non-smokers"."""
    paths = model.path(), model.maximum_likelihood().path
    steps = max(len(path.loglik) for path in paths)
    # A method that has converged stays where it is.
    firth_coef, firth_se, ml_coef, ml_se = columns = [
        np.pad(frame[term].to_numpy(), (0, steps - len(frame)), "edge")
        for path in paths
        for frame in (path.coef, path.se)
    ]
    data = {
        "step": np.tile(np.arange(steps, dtype=float), 2),
        "coef": np.concatenate([firth_coef, ml_coef]),
        "se": np.concatenate([firth_se, ml_se]),
        "method": [base.FIRTH] * steps + [base.ML] * steps,
    }
    firth_end, ml_end = (
        f"{formatting.significant(coef[-1])} ± {formatting.significant(se[-1])}"
        for coef, se in ((firth_coef, firth_se), (ml_coef, ml_se))
    )
    finding = (
        f"For {name}, maximum likelihood is at {ml_end} after {steps - 1} steps, and Firth's method has "
        f"settled at {firth_end}."
    )

    def numbers() -> Table:
        header = ["Step", "Firth estimate", "Firth SE", "ML estimate", "ML SE"]
        rows = [
            [str(step), *(formatting.significant(value, 4) for value in values)]
            for step, values in enumerate(np.column_stack(columns))
        ]
        return Table("Log odds ratio and standard error (SE) at each step", header, rows)

    return Figure("Steps of the fit", _ALT, _spec(height), {"steps": data}, numbers, finding)


@base.cached_spec
def _spec(height: int) -> Any:
    lines = base.layer("steps").mark_line(strokeWidth=2.5).encode(**base.method_style())
    scale, panel = alt.Scale(nice=False), (height - 150) // 2
    ticks = "sequence(0, domain('x')[1] + 1, ceil(domain('x')[1] / 10))"
    estimate = lines.encode(
        x=alt.X("step:Q", scale=scale, axis=None),
        y=alt.Y("coef:Q", title="Log odds ratio", axis=alt.Axis(tickCount=4, minExtent=42, grid=False)),
    )
    error = lines.encode(
        x=alt.X(
            "step:Q",
            scale=scale,
            title="Step of the fit",
            axis=alt.Axis(values=alt.ExprRef(ticks), format="d", grid=False),
        ),
        y=alt.Y(
            "se:Q",
            title="Standard error",
            scale=alt.Scale(type="log"),
            axis=alt.Axis(tickCount=3, format=",~g", minExtent=42, grid=False),
        ),
    )
    panels = (chart.properties(height=panel) for chart in (estimate, error))
    return alt.vconcat(*panels, spacing=16).resolve_scale(x="shared")
