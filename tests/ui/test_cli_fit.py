import io
import json
import shlex
from pathlib import Path

import pandas as pd
import pytest

import firth_core as fc
from firth_ui.cli import main

FILES = Path(__file__).parents[1] / "core" / "data" / "files"
EXPECTED = json.loads((FILES / "expected.json").read_text())
MODEL = ["--outcome", "died", "--predictors", "age", "smoker", "complication"]


@pytest.fixture
def firth(capsys):
    def run(file, *arguments):
        status = main(["fit", str(FILES / file), *arguments])
        return status, *capsys.readouterr()

    return run


def table(text):
    return pd.read_csv(io.StringIO(text), index_col="term")


@pytest.mark.parametrize("name", EXPECTED)
def test_every_saved_form_of_the_cohort(firth, name):
    expected = EXPECTED[name]
    status, out, err = firth(name, *MODEL, "--format", "csv")
    if "message_names" in expected:
        assert (status, out) == (1, "")
        assert all(word in err for word in expected["message_names"])
        return
    assert status == 0
    assert len(table(out)) == 5
    assert table(out).loc["age", list(expected["age"])].to_dict() == pytest.approx(expected["age"], abs=2e-6)
    assert ("(age: 3)" in err) == ("rows_dropped" in expected)
    assert "The event is died" in err


@pytest.mark.parametrize("name", [name for name in EXPECTED if "message_names" in EXPECTED[name]])
def test_each_flag_that_a_question_prints_settles_it(firth, name):
    answers = firth(name, *MODEL)[2].splitlines()[1:]
    assert len(answers) >= 2
    for answer in answers:
        assert firth(name, *MODEL, *shlex.split(answer[answer.index("--") :]))[0] == 0


@pytest.mark.parametrize(
    ("name", "flags", "entry"),
    [
        ("999-for-missing.csv", ["--missing", "999"], "with_missing_999"),
        ("999-for-missing.csv", ["--missing", "-99", "age=999"], "with_missing_999"),
        ("one-two-outcome.csv", ["--event", "1"], "with_event_1"),
    ],
)
def test_answers(firth, name, flags, entry):
    expected = EXPECTED[name][entry]
    found = table(firth(name, *MODEL, *flags, "--format", "csv")[1])
    assert found.loc["age", list(expected)].to_dict() == pytest.approx(expected, abs=2e-6)


def test_flags_reach_the_model(firth):
    flags = "--per age=10 --reference smoker=yes --interaction age smoker --level 0.9 --format json"
    patient = {"age": "70", "smoker": "no", "complication": "Mild"}
    record = json.loads(
        firth("clean.csv", *MODEL, *flags.split(), "--predict", *map("=".join, patient.items()))[1]
    )
    model = fc.fit_data(fc.read_data(FILES / "clean.csv"), **record["choices"])
    assert model.terms[-1] == "age (per 10) × smoker: no"
    assert record["terms"] == model.summary(0.9).reset_index().to_dict("records")
    assert record["predicted_risk"]["flac"] == pytest.approx(model.predict(patient, method="flac")[0])


def test_the_text_names_what_separates_and_the_notes_what_was_merged(firth):
    _, out, err = firth("case-and-spaces.csv", "--outcome", "died")
    assert "8/8 with complication = Severe" in " ".join(out.split())
    assert "Merged" in err
    assert "“patient”" in err


@pytest.mark.parametrize(
    ("name", "flags", "words"),
    [
        ("absent.csv", [], "cannot be opened"),
        ("clean.csv", ["--per", "10"], "COLUMN=VALUE"),
        ("clean.csv", ["--level", "2"], "level"),
        ("clean.csv", ["--encoding", "klingon"], "encoding"),
        ("clean.csv", ["--decimal", "x"], "decimal mark"),
        ("clean.csv", ["--header-row", "-2"], "header"),
        ("clean.csv", ["--predict", "age=50"], "smoker"),
    ],
)
def test_bad_input_gets_one_message(firth, name, flags, words):
    status, out, err = firth(name, *MODEL, *flags)
    assert (status, out, len(err.splitlines())) == (1, "", 1)
    assert words in err


def test_a_table_of_counts_is_asked_about_with_its_flag(firth, tmp_path):
    (tmp_path / "counts.csv").write_text("arm,died,n\nA,1,10\nA,0,7\nB,0,3\n")
    status, out, err = firth(tmp_path / "counts.csv", "--outcome", "died")
    assert (status, out) == (1, "")
    assert "--count n" in err
    _, out, _ = firth(tmp_path / "counts.csv", "--outcome", "died", "--count", "n", "--format", "csv")
    assert table(out).loc["arm: B", "odds_ratio"] == pytest.approx(0.5 * 7.5 / (3.5 * 10.5))


def test_a_wrong_reading_option_names_its_flag(firth):
    assert "--separator" in firth("clean.csv", *MODEL, "--separator", "semicolon")[2]
    assert "--encoding" in firth("semicolon-cp1252.csv", *MODEL, "--encoding", "utf-8")[2]
