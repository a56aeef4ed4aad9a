import numpy as np
import polars as pl
import pytest


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def with_outcome(rng):
    """A frame of these columns, and `y`, which is yes with these chances."""

    def frame(columns, chances):
        return pl.DataFrame(columns | {"y": np.where(rng.random(len(chances)) < chances, "yes", "no")})

    return frame


@pytest.fixture
def noise(rng):
    return lambda rows, count: {f"n{n}": rng.choice(["a", "b", "c"][: 2 + n % 2], rows) for n in range(count)}
