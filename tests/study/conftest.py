import numpy as np
import pytest

import chaid


@pytest.fixture
def customers():
    """Part of the shipped table, with a sampling weight."""
    frame = chaid.load_example("churn").iloc[:3000]
    return frame.assign(w=np.random.default_rng(0).lognormal(0, 0.5, len(frame)))
