"""What a reader must be told about a penalized likelihood with more than one peak."""

from collections.abc import Sequence

from firth_core.phrases import quoted
from firth_core.regression.estimate import Estimate


def maxima_note(estimate: Estimate) -> str | None:
    values = estimate.modes.value
    if len(values) < 2:
        return None
    shortfall = values[0] - values[1]
    runner_up = (
        "Another is just as high, so the data support two different sets of estimates equally"
        if shortfall < 0.005
        else f"The next is {shortfall:.2f} lower in log-likelihood"
    )
    return (
        f"The penalized likelihood has several maxima, and the estimates are at the highest. {runner_up}. "
        "Other software may stop at another and print different numbers. This usually means that a few "
        "observations decide the result: check for extreme values, and rely on the intervals."
    )


def gap_note(terms: Sequence[str]) -> str | None:
    if not terms:
        return None
    subject = (
        f"The interval for {quoted(terms)} has"
        if len(terms) == 1
        else f"The intervals for {quoted(terms)} each have"
    )
    return (
        f"{subject} a gap: the data support separate ranges of values, and the interval spans them all. "
        "It can therefore include an odds ratio of 1 that the test rejects."
    )
