"""Time `read_data` against `pandas.read_csv` on clean CSV files, and its refusals of oversized workbooks.

Run: python benchmarks/reading.py
"""

import io
import time
import zipfile
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import xlsxwriter

import firth_core as fc


def cohort(rows: int) -> pd.DataFrame:
    rng = np.random.default_rng(1)
    return pd.DataFrame(
        {
            "patient": [f"P{i:07}" for i in range(rows)],
            "age": rng.normal(65, 11, rows).round(1),
            "smoker": rng.choice(["yes", "no"], rows),
            "complication": rng.choice(["None", "Mild", "Severe"], rows),
            "died": rng.integers(0, 2, rows),
        }
    )


def measurements(rows: int, draw: Callable[..., Any]) -> pd.DataFrame:
    return pd.DataFrame(draw(size=(rows, 20))).add_prefix("x")


def read_with_pandas(content: bytes) -> pd.DataFrame:
    return pd.read_csv(io.BytesIO(content))


def fastest(work: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def far_cell() -> bytes:
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "age")
        sheet.write("XFD1048576", 1)
    return buffer.getvalue()


def inflating() -> bytes:
    buffer = io.BytesIO(far_cell())
    with zipfile.ZipFile(buffer, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet2.xml", b" " * 2**28)
    return buffer.getvalue()


def refuse(content: bytes) -> None:
    try:
        fc.read_data(content)
    except fc.FirthError:
        return
    raise AssertionError("The workbook was not refused.")


def main() -> None:
    rng = np.random.default_rng(2)
    tables = {
        "Cohort, 100,000 × 5": cohort(100_000),
        "Decimals, 100,000 × 20": measurements(100_000, rng.normal).round(2),
        "0/1 columns, 100,000 × 20": measurements(100_000, partial(rng.integers, 0, 2)),
        "Yes/no columns only, 100,000 × 20": measurements(100_000, partial(rng.choice, ["yes", "no"])),
        "Cohort, 1,000,000 × 5": cohort(1_000_000),
    }
    print("| Clean CSV | pandas.read_csv | read_data | Ratio |\n|---|---:|---:|---:|")
    for name, table in tables.items():
        content = table.to_csv(index=False).encode()
        numbers = table.select_dtypes("number")
        np.testing.assert_array_equal(fc.read_data(content)[numbers.columns], numbers)
        theirs = fastest(partial(read_with_pandas, content), 5)
        ours = fastest(partial(fc.read_data, content), 5)
        print(f"| {name} | {1000 * theirs:.0f} ms | {1000 * ours:.0f} ms | {ours / theirs:.1f}× |")
    print("\n| Workbook | Size | Refused in |\n|---|---:|---:|")
    for name, content in (("One cell at XFD1048576", far_cell()), ("Unpacks to 256 MB", inflating())):
        seconds = fastest(partial(refuse, content), 3)
        print(f"| {name} | {len(content) / 1024:.0f} kB | {1000 * seconds:.1f} ms |")


if __name__ == "__main__":
    main()
