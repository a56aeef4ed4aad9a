import numpy as np
import polars as pl
import pytest


@pytest.fixture(scope="session")
def synthetic():
    """Texts of noise words, two of which lean toward the class."""

    def make(count, classes=("negative", "neutral", "positive"), seed=0):
        random = np.random.default_rng(seed)
        labels = random.integers(len(classes), size=count)
        leanings = np.where(random.random((count, 2)) < 0.9, labels[:, None], labels[::-1, None])
        texts = [
            " ".join(
                [
                    *(f"w{n}" for n in random.integers(300, size=6)),
                    *(f"c{n}x{random.integers(3)}" for n in row),
                ]
            )
            for row in leanings
        ]
        return pl.DataFrame({"text": texts, "label": [classes[label] for label in labels]})

    return make


@pytest.fixture
def saved(tmp_path):
    def save(frame, name="texts.csv"):
        frame.write_csv(tmp_path / name)
        return tmp_path / name

    return save
