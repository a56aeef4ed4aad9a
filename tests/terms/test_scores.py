import itertools
import math
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chi2_contingency, entropy

from actionmine.sentiment.ngrams.scores import SCORES, chi_square, information_gain


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("df", 7),
        ("ig", 0.151836),
        ("chi2", 2.8),
        ("su", 0.156508),
        ("gr", 0.151836),
        ("pearson", math.sqrt(0.2)),
    ],
)
def test_humidity_in_quinlans_weather_table(name, expected):
    assert SCORES[name](np.array([[3, 4]]), np.array([9, 5])) == pytest.approx([expected], abs=1e-6)


@st.composite
def tables(draw):
    most = draw(st.sampled_from([6, 500, 10**6]))
    totals = draw(st.lists(st.integers(1, most), min_size=2, max_size=4))
    return np.array([draw(st.integers(0, total)) for total in totals]), np.array(totals)


@given(tables())
def test_scores_equal_their_definitions(table):
    df, totals = table
    cells = np.array([df, totals - df])
    expected = dict.fromkeys(SCORES, 0.0) | {"df": df.sum()}
    if cells.sum(axis=1).all():
        of_term, of_class = entropy(cells.sum(axis=1), base=2), entropy(totals, base=2)
        gain = of_term + of_class - entropy(cells.ravel(), base=2)
        has, share, both = df.sum() / totals.sum(), totals / totals.sum(), df / totals.sum()
        correlations = (both - has * share) / np.sqrt(has * (1 - has) * share * (1 - share))
        expected |= {
            "ig": gain,
            "gr": gain / of_term,
            "su": 2 * gain / (of_term + of_class),
            "chi2": chi2_contingency(cells, correction=False).statistic,
            "pearson": np.abs(correlations) @ share,
        }
    found = {name: score(df[None], totals)[0] for name, score in SCORES.items()}
    assert found == pytest.approx(expected, rel=1e-6, abs=1e-6)


def test_gains_tie_exactly_when_they_are_equal():
    totals = np.array([12, 12, 6])
    df = np.array(list(itertools.product(*(range(total + 1) for total in totals))))

    def exact(row):  # 2 ** (N · gain), up to a constant
        present = int(row.sum())
        powers = math.prod(int(n) ** int(n) for n in [*row, *(totals - row)])
        return Fraction(powers, present**present * (30 - present) ** (30 - present))

    gains, exacts = information_gain(df, totals).tolist(), [exact(row) for row in df]
    assert len(set(zip(gains, exacts, strict=True))) == len(set(gains)) == len(set(exacts))
    assert max(Counter(exacts).values()) > 4


@pytest.mark.parametrize("score", [information_gain, chi_square])
def test_a_billion_texts_do_not_overflow(score):
    found = score(np.array([[6 * 10**8, 0], [3000, 3000]]), np.array([6 * 10**8] * 2))
    assert found.tolist() == [1 if score is information_gain else 12 * 10**8, 0]
