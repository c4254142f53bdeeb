"""The conditional log-likelihood of sets of rows, and the cumulants that are its derivatives.

Give a set the intercept at which its m cases are the expected number, so that its rows are independent with
risks p. Conditioning on m is then a Fourier inversion over N frequencies ω. With D = 1 + p(exp iω − 1),

    P(m cases) = (1/N) Σ exp(−iωm) Π D,

and the conditional distribution is a mixture, with these terms as weights, of independent rows with the
complex risks p exp(iω)/D. The cumulants of T = Σ yz follow from those of the rows. The sum is exact once N
exceeds the numbers of cases and of controls, and twenty of its terms give twelve digits in a set of any size.
So the cost grows with the rows alone, and subsets are never enumerated.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from firth_core.types import Floats

MOST_FREQUENCIES = 20
# By Bennett's inequality, the number of cases is this far from its mean with a chance under 10⁻¹².
_TAIL_DEVIATIONS, _TAIL_MARGIN = 7.6, 9.0
_SATURATED = 300.0
_ROW_COST = 70
_NEAR_ENOUGH = 0.05  # the result does not depend on the intercept, only its rounding error does

Complex = NDArray[np.complex128]


class Block(NamedTuple):
    """Sets of about one size, padded with rows that stand for nobody. Arrays are sets × rows."""

    design: Floats
    """Has a last axis of terms."""
    cases: Floats
    controls: Floats
    offset: Floats
    weighted: bool

    @property
    def size(self) -> int:
        """Of the largest array that one member needs."""
        return self.cases.size * min(self.cases.shape[1], MOST_FREQUENCIES)

    @property
    def cost(self) -> int:
        """About how many binomial rows take as long."""
        return _ROW_COST * self.cases.size

    def cumulants(self, theta: Floats, skewness: bool) -> "tuple[Cumulants, Skewness | None]":
        return _cumulants(self, theta, skewness)


class Cumulants(NamedTuple):
    """Of a block, for each member of a stack."""

    loglik: Floats
    score: Floats
    information: Floats


class Skewness(NamedTuple):
    """What the third cumulant of T is made of. Arrays begin members × sets."""

    design: Floats
    own: Floats
    """Each row's third cumulant, averaged over the mixture."""
    with_shift: Floats
    """Each row's variance times the shift of T's mean, averaged over the mixture."""
    shifts: Complex
    weights: Complex

    def contracted(self, covariance: Floats) -> Floats:
        """E[(T − μ) (T − μ)′V(T − μ)], which is the gradient of log det I when V is the inverse of I."""
        members, k, _ = covariance.shape
        design, with_shift = self.design.reshape(-1, k), self.with_shift.reshape(members, -1, k)
        scaled = design @ covariance
        variances = np.vecdot(scaled, design)
        by_row = self.own.reshape(members, -1) * variances + 2 * np.vecdot(scaled, with_shift)
        shifts = self.shifts.mT.reshape(members, -1, k)
        lengths = np.einsum("mnj,mnj->mn", shifts @ covariance, shifts) * self.weights.reshape(members, -1)
        total: Floats = by_row @ design + np.vecmat(variances, with_shift)
        total += (lengths[:, None] @ shifts)[:, 0].real
        return total


def frequencies_needed(cases: Floats, controls: Floats) -> Floats:
    """Half the least even N at which the sum is exact. The other half are their complex conjugates."""
    needed: Floats = np.ceil((np.maximum(cases, controls) + 1) / 2)
    return needed


def _cumulants(block: Block, theta: Floats, skewness: bool) -> tuple[Cumulants, Skewness | None]:
    (members, k), totals = theta.shape, block.cases + block.controls
    design = block.design.reshape(-1, k)
    eta = _with_intercepts(block, (theta @ design.T).reshape(members, *totals.shape) + block.offset)
    risk, safety = _risks(eta)
    loglik = -np.log1p(safety / risk) * block.cases - np.log1p(risk / safety) * block.controls
    residuals = block.cases * safety - block.controls * risk
    risk *= totals > 0
    variances = totals * risk * safety

    turn, frequency, half_n = _frequencies(block, variances.sum(axis=2))
    factors = 1 + risk[..., None] * turn[:, :, None]
    cases = block.cases.sum(axis=1)
    if block.weighted:
        terms = _weighted_terms(risk, safety, totals, cases, turn, frequency)
    else:
        terms = factors.prod(axis=2) * np.exp(-1j * frequency * cases[:, None])
    terms *= frequency < np.pi
    chance = terms.real.sum(axis=2)
    weights = terms / chance[..., None]

    # A row's complex risk is p + p(1 − p) tilt, and its variance p(1 − p) exp(iω)/D².
    inverse = np.reciprocal(factors, out=factors)
    tilts = inverse * turn[:, :, None]
    shifts = ((block.design * variances[..., None]).mT @ tilts.view(float)).view(complex)
    mean_shift = (shifts * weights[:, :, None]).real.sum(axis=3)
    shifts -= mean_shift[..., None]
    spreads = np.square(inverse, out=inverse)
    spreads *= (weights * (1 + turn))[:, :, None]
    mean_spreads = np.einsum("msrf->msr", spreads.real)

    stacked = shifts.mT.reshape(members, -1, k)
    information = ((variances * mean_spreads).reshape(members, 1, -1) * design.T) @ design
    information += ((stacked.mT * weights.reshape(members, 1, -1)) @ stacked).real
    found = Cumulants(
        loglik.sum(axis=(1, 2)) - np.log(chance / half_n).sum(axis=1),
        residuals.reshape(members, -1) @ design - mean_shift.sum(axis=1),
        information,
    )
    if not skewness:
        return found, None
    tilted_spreads = np.einsum("msrf,msrf->msr", spreads, tilts).real
    own = variances * ((safety - risk) * mean_spreads - 2 * risk * safety * tilted_spreads)
    with_shift = variances[..., None] * (spreads.view(float) @ shifts.conj().view(float).mT)
    return found, Skewness(block.design, own, with_shift, shifts, weights)


def _weighted_terms(
    risk: Floats, safety: Floats, totals: Floats, cases: Floats, turn: Complex, frequency: Floats
) -> Complex:
    """exp(−iωm) Π D to the power of each count. Taken from the rarer outcome, it keeps its digits."""
    is_likely, rarer = risk > 0.5, np.minimum(risk, safety)[..., None]
    real, imaginary = turn.real[:, :, None], turn.imag[:, :, None]
    sizes = 0.5 * np.log1p(2 * (risk * safety)[..., None] * real)
    angles = np.arctan2(rarer * imaginary, 1 + rarer * real)
    whole_turns = np.vecdot(is_likely, totals) - cases
    angle = np.vecmat(np.where(is_likely, -totals, totals), angles) + frequency * whole_turns[..., None]
    terms: Complex = np.exp(np.vecmat(totals, sizes) + 1j * angle)
    return terms


def _frequencies(block: Block, variance: Floats) -> tuple[Complex, Floats, Floats]:
    """exp(iω) − 1, ω and N/2. Odd multiples of π/N avoid π, where a risk of ½ would make D zero."""
    exact = frequencies_needed(block.cases.sum(axis=1), block.controls.sum(axis=1))
    half_n = np.minimum(exact, np.ceil((_TAIL_DEVIATIONS * np.sqrt(variance) + _TAIL_MARGIN) / 2))
    count = int(min(MOST_FREQUENCIES, np.nan_to_num(half_n, nan=1).max()))
    frequency = (np.arange(count) + 0.5) * (np.pi / half_n[..., None])
    return np.expm1(1j * frequency), frequency, half_n


def _risks(eta: Floats) -> tuple[Floats, Floats]:
    odds = np.exp(eta.clip(-_SATURATED, _SATURATED))
    safety = 1 / (1 + odds)
    return odds * safety, safety


def _with_intercepts(block: Block, eta: Floats) -> Floats:
    """Add to each set the intercept at which its controls' risks add up to what its cases' fall short of 1.

    Newton's method on the logarithm of that ratio, which is nearly linear, kept within a bracket.
    """
    cases, controls = block.cases.sum(axis=1), block.controls.sum(axis=1)
    eta = eta - (np.vecdot(eta, block.cases + block.controls) / (cases + controls))[..., None]
    if (cases + controls == 2).all():
        return np.asarray(eta)
    intercept = np.broadcast_to(np.log(cases / controls), eta.shape[:2])
    low, high = intercept - eta.max(axis=2), intercept - eta.min(axis=2)
    for _ in range(100):
        risk, safety = _risks(eta + intercept[..., None])
        excess, shortfall = np.vecdot(risk, block.controls), np.vecdot(safety, block.cases)
        variances = risk * safety
        among_controls, among_cases = np.vecdot(variances, block.controls), np.vecdot(variances, block.cases)
        step = np.log(shortfall / excess) / (among_controls / excess + among_cases / shortfall)
        low, high = np.where(step > 0, intercept, low), np.where(step < 0, intercept, high)
        step = np.where(np.abs(step) <= 0.5 * (high - low), step, (low + high) / 2 - intercept)
        intercept = intercept + step
        if not (np.abs(step) * (1 + np.sqrt(among_controls + among_cases)) > _NEAR_ENOUGH).any():
            break
    return np.asarray(eta + intercept[..., None])
