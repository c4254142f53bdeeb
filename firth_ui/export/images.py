"""Figures as SVG and PNG, drawn offline from the spec that the screen shows."""

import json
import re
import zipfile
from collections.abc import Iterable
from io import BytesIO
from typing import Any

import pandas as pd

from firth_ui.document import Figure
from firth_ui.export import printable
from firth_ui.export.renderer import convert

WIDTH = 680
_MOST_PIXELS = 10_000
_PRINT_STYLE = {
    "font": "Liberation Sans, Arial, Helvetica, sans-serif",
    "view": {"stroke": None},
    "axis": {"labelFontSize": 12, "titleFontSize": 12, "titleFontWeight": "normal", "gridColor": "#eeeeee"},
    "legend": {"labelFontSize": 12},
}


def to_svg(figure: Figure) -> str:
    datasets = {
        name: json.loads(pd.DataFrame(data).map(_printable).to_json(orient="records", double_precision=15))
        for name, data in figure.data.items()
    }
    spec = {**figure.spec, "datasets": datasets, "background": "white", "padding": 12}
    spec["config"] = {**_PRINT_STYLE, **spec.get("config", {})}
    if "vconcat" in spec:
        spec["vconcat"] = [{**view, "width": WIDTH - 90} for view in spec["vconcat"]]
    elif "hconcat" not in spec:
        spec |= {"width": WIDTH, "autosize": {"type": "fit-x", "contains": "padding"}}
    return printable(convert("vegalite_to_svg", spec, allowed_base_urls=[]))


def to_png(figure: Figure) -> bytes:
    """About 300 dots an inch across a page, or fewer for a figure many pages long."""
    scale = min(3, _MOST_PIXELS / figure.spec.get("height", 1))
    return bytes(convert("svg_to_png", to_svg(figure), scale=scale))


def to_zip(figures: Iterable[Figure]) -> bytes:
    """Every figure in both formats."""
    buffer = BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, figure in enumerate(figures, 1):
            name = f"figure-{number}-{re.sub(r'[^a-z0-9]+', '-', figure.title.lower())[:50].strip('-')}"
            archive.writestr(f"{name}.svg", to_svg(figure))
            archive.writestr(f"{name}.png", to_png(figure))
    return buffer.getvalue()


def _printable(value: Any) -> Any:
    return printable(value) if isinstance(value, str) else value
