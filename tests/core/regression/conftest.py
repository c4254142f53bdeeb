import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from tests.reference import families


@pytest.fixture
def cohort():
    """Simulated: 60 patients, of whom the six with `rare` all had the event."""
    random = np.random.default_rng(7)
    X = pd.DataFrame(
        {"age": random.normal(60, 10, 60), "male": random.random(60) < 0.5, "rare": np.arange(60) < 6}
    )
    y = (random.random(60) < expit((X["age"] - 65) / 10)) | X["rare"]
    return X.astype(float), y.astype(float)


@pytest.fixture
def hard_case():
    return lambda name: families.arrays(pd.read_csv(families.HARD_CASES / f"{name}.csv"))
