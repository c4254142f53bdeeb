from pathlib import Path

import pytest

import firth_core.data


@pytest.mark.parametrize(
    ("part", "others"),
    [("cells", ["reading", "modelling"]), ("reading", ["modelling"]), ("modelling", ["reading"])],
)
def test_reading_and_modelling_meet_only_in_the_dataset(part, others):
    folder = Path(firth_core.data.__file__).parent / part
    source = "".join(file.read_text(encoding="utf-8") for file in folder.glob("*.py"))
    assert source
    assert not [other for other in [*others, "dataset"] if f"firth_core.data.{other}" in source]
