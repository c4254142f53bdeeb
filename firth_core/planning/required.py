"""The sample size from which power stays at or above a target."""

import math

import numpy as np

from firth_core.errors import FirthError
from firth_core.planning.asymptotic import asymptotic_size
from firth_core.planning.exact import MAX_WORK, exact_work, reaches
from firth_core.planning.study import MAX_SIZE, Method, Study, Test, check_proportion
from firth_core.types import Ints, Progress

MAX_TARGET = 0.999999

_BRACKETING_SIZES = 20  # about how many sizes are tried before the look ahead


def sizes_checked(study: Study, n: int) -> Ints:
    """The sizes at which exact power must reach the target for `n` to be the required size.

    An unbroken run covers the teeth of the saw, which are longer in big studies and with unequal groups.
    Spot checks then cover the rare larger drops. Random group sizes average the teeth away.
    """
    if study.design == "fixed":
        smaller_share = min(study.exposed_share, 1 - study.exposed_share)
        run, spacing = int(min(max(50, 2 * math.sqrt(n / smaller_share)), 500)), 1.01
    else:
        run, spacing = 5, 1.1
    powers = np.arange(math.ceil(math.log(n + run, spacing)), math.log(1.5 * n, spacing))
    return np.union1d(np.arange(n, n + run + 1), np.ceil(spacing**powers).astype(np.intp))


def search_work(study: Study, n: int) -> float:
    """About how much `exact_work` it takes to find a required size near `n`."""
    work = exact_work(study, sizes_checked(study, n))
    return float(work.sum() + _BRACKETING_SIZES * work[0])


def check_target(study: Study, target: float) -> None:
    check_proportion("The target power", target, ends=True)
    if target > MAX_TARGET:
        raise FirthError(
            "No sample size makes a significant result certain. Set the target power below 100%."
        )
    if target <= study.alpha:
        raise FirthError("The target power must be above the significance level alpha. 80% or 90% is usual.")
    if study.risk_exposed == study.risk_unexposed:
        raise FirthError(
            "The two risks are equal, so no sample size can detect a difference. Change one of them."
        )


def required_size(
    study: Study, target: float, test: Test, method: Method, progress: Progress | None = None
) -> int:
    check_target(study, target)
    guess = asymptotic_size(study, target, test)
    _check_reachable(guess)
    size = max(math.ceil(guess), 2)
    return size if method == "asymptotic" else _search(study, target, test, size, progress)


def _check_reachable(n: float) -> None:
    if n > MAX_SIZE:
        raise FirthError(
            f"The target power cannot be reached with {MAX_SIZE:,} people. "
            "Assume risks that are further apart, make the groups more equal, or lower the target."
        )


def _search(study: Study, target: float, test: Test, guess: int, progress: Progress | None) -> int:
    """Close in on the largest size that falls short, and look ahead from it until nothing else does."""
    expected = search_work(study, guess)
    short, enough, done = 1, np.empty(0, dtype=np.intp), 0.0
    sizes = np.unique(np.ceil(guess * np.array([0.85, 1, 1.15])).astype(np.intp))
    while sizes.size:
        _check_reachable(short + 1)
        work = float(exact_work(study, sizes).sum())
        if max(expected, (done + work) / 2) > MAX_WORK:
            raise FirthError(
                f"About {max(guess, short):,} people are needed, which gives too many tables for an exact "
                "search. Use the asymptotic method."
            )
        report = _share_of_search(progress, done, work, expected)
        reached = reaches(study, sizes, test, target, report)
        done += work
        short = int(sizes[~reached].max(initial=short))
        enough = np.union1d(enough, sizes)
        enough = enough[enough > short]
        if not enough.size:
            sizes = np.ceil(short * np.array([1.2, 1.5])).astype(np.intp)
        elif enough[0] - short > 4:
            sizes = np.linspace(short, enough[0], 4).astype(np.intp)[1:-1]
        else:
            sizes = np.setdiff1d(sizes_checked(study, short + 1), enough)
    return short + 1


def _share_of_search(progress: Progress | None, done: float, work: float, expected: float) -> Progress | None:
    """Progress through one round as progress through a search, whose true length is not known ahead."""
    if progress is None:
        return None
    return lambda share: progress(1 - math.exp(-2 * (done + share * work) / expected))
