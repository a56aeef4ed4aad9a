from fractions import Fraction

import numpy as np
import pytest

from actionmine.sentiment.reduction.merging import merge_rows


def naive_groups(matrix, classes, overlap, overlap_of):
    left = [(row, set(np.flatnonzero(cells))) for row, cells in enumerate(matrix)]
    groups = []
    while left:
        seed, terms = left.pop(0)
        members = [seed]
        while classmates := [other for other in left if classes[other[0]] == classes[seed]]:
            best = max(classmates, key=lambda other: (len(terms & other[1]), -other[0]))
            whole = len(terms) if overlap_of == "tweet" else int(matrix.any(axis=0).sum())
            if len(terms & best[1]) < max(1, overlap * whole):
                break
            left.remove(best)
            members.append(best[0])
            terms = terms | best[1]
        groups.append((sorted(members), sorted(terms)))
    return groups


@pytest.mark.parametrize("overlap_of", ["tweet", "vocabulary"])
@pytest.mark.parametrize("overlap", ["0", "1/5", "1/2", "3/5", "1"])
def test_equals_the_naive_version(overlap, overlap_of):
    merges = 0
    for seed in range(60):
        random = np.random.default_rng(seed)
        height, width = random.integers(1, 60), random.integers(1, 40)
        matrix = random.random((height, width)) < random.random(width) ** random.uniform(0.2, 6)
        matrix = matrix[random.integers(0, height, height)]  # with copies
        classes = random.integers(0, 3, height)
        merged, merged_classes, group = merge_rows(matrix, classes, Fraction(overlap), overlap_of)
        expected = naive_groups(matrix, classes, Fraction(overlap), overlap_of)
        found = [
            (np.flatnonzero(group == number).tolist(), np.flatnonzero(row).tolist())
            for number, row in enumerate(merged.toarray())
        ]
        assert found == expected
        assert merged_classes[group].tolist() == classes.tolist()
        merges += height - len(found)
    assert merges


def test_the_papers_example():
    """t1 takes t8 and then t7; a classmate with one term of the four stays apart, as does another class."""
    matrix = np.array([[1, 0, 0, 1], [1, 1, 1, 1], [0, 1, 0, 0], [1, 1, 1, 0], [1, 1, 1, 1]])
    merged, classes, group = merge_rows(matrix, ["c1", "c2", "c1", "c1", "c1"], 0.5, "vocabulary")
    assert merged.toarray().tolist() == [[1, 1, 1, 1], [1, 1, 1, 1], [0, 1, 0, 0]]
    assert (classes.tolist(), group.tolist()) == (["c1", "c2", "c1"], [0, 1, 2, 0, 0])


def test_no_rows_and_no_terms():
    assert merge_rows(np.zeros((0, 3)), [])[0].shape == (0, 3)
    assert merge_rows(np.zeros((2, 3)), [0, 0])[2].tolist() == [0, 1]
