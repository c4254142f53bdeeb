import pytest


@pytest.mark.parametrize(
    ("query", "reading"),
    [
        ({"apart": 3}, "Quasi-complete"),
        ({"exhibit": "Iterations", "step": 0}, "0.00 ±"),
        ({"exhibit": "Iterations", "step": 11}, "12.56 ± 257.8"),
        ({"exhibit": "Iterations", "step": 15}, "16.56 ±"),
        ({"exhibit": "Penalty", "trial": -1}, "non-smokers 79.2%"),
        ({"exhibit": "Penalty", "trial": 8}, "non-smokers 0.05%"),
        ({"exhibit": "Interval"}, "p = 0.018"),
        ({"exhibit": "Interval", "events": 5}, "odds ratio: **1.00**"),
        (
            {"exhibit": "Repeats", "size": 10, "method": "Maximum likelihood"},
            "47.9% of studies give no estimate",
        ),
        ({"exhibit": "Repeats", "size": 35}, "simulated intervals"),
        ({"exhibit": "Pitfalls"}, "**2.73** (0.0198 to 31.0), above 1 only because of the penalty"),
        ({"exhibit": "Pitfalls", "group": 100}, "**0.285**"),
    ],
)
def test_readings(run_page, query, reading):
    assert reading in run_page("learn", **query).info[0].value


def test_one_outcome_for_everyone_gives_no_curve(run_page):
    page = run_page("learn")
    page.button_group(key="flip").set_value(list("ABCDEF")).run()
    assert "same outcome" in page.info[0].value
