import numpy as np
import pandas as pd
import pytest

import chaid


@pytest.fixture(scope="session")
def airline():
    return chaid.load_example("airline")


@pytest.fixture
def survey():
    """Text, numbers and gaps, with a target that region and age move."""
    random = np.random.default_rng(0)
    rows = 600
    region, age = random.choice(["north", "south", "east", None], rows), random.normal(40, 12, rows)
    score = (region == "north") + (age - 40) / 15 + random.logistic(size=rows)
    return pd.DataFrame(
        {
            "region": region,
            "age": np.where(random.random(rows) < 0.1, np.nan, age),
            "pet": random.choice(["cat", "dog"], rows),
            "answer": np.array(["no", "maybe", "yes"])[np.digitize(score, [-0.5, 1])],
            "score": score,
            "w": random.lognormal(sigma=0.7, size=rows),
            "f": random.integers(1, 4, rows),
        }
    )
