"""The estimate of a binomial problem under each penalty, on axes that suit it."""

import numpy as np

from firth_core.regression.estimate import Estimate, estimate, global_maximum, local_maximum
from firth_core.regression.firth import Firth
from firth_core.regression.levels import Levels
from firth_core.regression.matrices import solve
from firth_core.regression.problem import Problem
from firth_core.types import Floats

_BADLY_SCALED = 2e4  # max s times the events: roughly the condition number of the information
_FIRST_STEPS = 60
_MOST_EXPLAINED, _FIRST_REACH = 0.7, 6.0  # bounds on a first guess: its R², and its effect on any log odds


def penalized_estimate(problem: Problem, log_f: float | None) -> tuple[Problem, Estimate]:
    return firth_estimate(problem) if log_f is None else log_f_estimate(problem, log_f)


def firth_estimate(problem: Problem) -> tuple[Problem, Estimate]:
    levels, events = Levels(problem.centred, problem.signs), min(problem.events, problem.n - problem.events)
    objective = Firth(problem.likelihood, levels, events)
    local = local_maximum(objective, problem.to_coef, _first_guess(problem), _FIRST_STEPS)
    if local.modes.converged[0] and local.modes.largest_variance[0] * events < _BADLY_SCALED:
        return problem, global_maximum(local, problem.constant)
    axes = _principal_axes(problem, local.modes.theta)
    problem = problem.rotated(axes)
    return problem, estimate(
        Firth(problem.likelihood, levels, events), problem.to_coef, local.theta @ axes, problem.constant
    )


def log_f_estimate(problem: Problem, m: float) -> tuple[Problem, Estimate]:
    """A log-F(m, m) prior on a slope is one more row, with that slope alone and m/2 events in m.

    Greenland and Mansournia (2015). In extreme units such a row outweighs all the data, so it gets an axis.
    """
    problem = problem.rotated(np.linalg.svd(problem.to_coef[1:].T)[0])
    totals = np.full(len(problem.terms) - 1, m)
    objective = problem.likelihood.augmented(problem.to_coef[1:].T, totals / 2, totals)
    return problem, estimate(objective, problem.to_coef, problem.intercept_only())


def _first_guess(problem: Problem) -> Floats:
    likelihood, rows, theta = problem.likelihood, problem.likelihood.rows, problem.intercept_only()
    if rows.n == rows.k:  # a saturated model adds ½ to every count
        logits = np.log((likelihood.events + 0.5) / (rows.totals - likelihood.events + 0.5))
        return theta + solve(rows.columns.T, (logits - rows.predictor(theta))[:, None])[:, 0]
    if rows.offset is not None or not problem.orthonormal:
        return _shrunk_logits(problem, theta)
    return _discriminant(problem, theta)


def _discriminant(problem: Problem, theta: Floats) -> Floats:
    """Linear discriminant analysis, which needs no matrix where the basis is orthonormal for the counts."""
    likelihood, rows, rate = problem.likelihood, problem.likelihood.rows, problem.events / problem.n
    scores = rows.columns @ (likelihood.events - rows.totals * (0.5 + (rate - 0.5) * problem.signs))
    variance = rate * (1 - rate)
    explained = min(float(scores @ scores) / (problem.n * variance), _MOST_EXPLAINED)
    shrinkage = 1 + rows.k / (problem.n * variance) / 2
    step = scores + problem.constant * (explained * (rate - 0.5))
    step /= variance * (1 - explained) * shrinkage
    return theta + step * min(1.0, _FIRST_REACH / (np.abs(step @ rows.columns).max() + 1e-300))


def _shrunk_logits(problem: Problem, theta: Floats) -> Floats:
    """Least squares on each row's log odds, with half an event's worth of the risks at θ added to it."""
    rows, events = problem.likelihood.rows, problem.likelihood.events
    eta = rows.predictor(theta)
    odds = np.exp(eta.clip(-30, 30))
    added = 0.5 * (odds + 1 / odds + 2)
    ones, zeros = events + added * odds / (1 + odds), rows.totals - events + added / (1 + odds)
    weights = rows.totals * ones * zeros / np.square(ones + zeros)
    right = rows.columns @ (weights * (np.log(ones / zeros) - eta))
    step: Floats = solve(rows.gram(weights[None]), right[None, :, None])[0, :, 0]
    return theta + step


def _principal_axes(problem: Problem, theta: Floats) -> Floats:
    """Axes among which are the directions known only through an outlier or an empty cell.

    The information in such a direction can be 10¹² times smaller than the rest. Along an axis that is
    mere scaling, which costs no digits.
    """
    _, weights, variances = problem.likelihood.row_state(theta)
    shared = weights * np.clip(1 - weights * variances, 1e-3, 1.0)
    return np.asarray(np.linalg.eigh(problem.likelihood.rows.gram(shared)[0])[1], float)
