import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, is_valid_linkage, linkage
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist

from actionmine.sentiment.clustering import distances
from actionmine.sentiment.clustering.distances import first_equals, nearest, on_grid, pairwise_distances
from actionmine.sentiment.clustering.linkage import LINKAGES, link, node_totals, split_at_root
from actionmine.sentiment.clustering.methods import METHODS, majority_vote, split_in_two


def tie_free(seed, width=None):
    random = np.random.default_rng(seed)
    shape = random.integers(2, 60), width or random.integers(2, 12)
    points = random.random(shape) * (random.random(shape) < 0.6)
    points[:, 0] = random.random(len(points))
    return on_grid(points, 20), random


def same_split(one, other):
    return (one == other).all() or (one != other).all()


@pytest.mark.parametrize("method", LINKAGES)
@pytest.mark.parametrize("seed", range(15))
def test_linkages_equal_scipys_on_dense_data(method, seed):
    points, _ = tie_free(seed)
    split = split_in_two(csr_array(points), np.ones(len(points), int), method)
    expected = linkage(points, method)
    np.testing.assert_allclose(split.trees[method], expected, rtol=1e-12)
    assert same_split(split.side, fcluster(expected, 2, "maxclust") == 1)


@pytest.mark.parametrize("method", LINKAGES)
@pytest.mark.parametrize("seed", range(15))
def test_a_weight_acts_as_so_many_copies(method, seed):
    points, random = tie_free(seed)
    weights = random.integers(1, 9, len(points))
    tree = link(pairwise_distances(csr_array(points)), weights, [method])[method]
    expected = linkage(np.repeat(points, weights, axis=0), method)
    assert is_valid_linkage(tree)
    np.testing.assert_allclose(tree[:, 2], expected[-len(tree) :, 2])
    assert node_totals(tree, weights)[len(points) :].tolist() == expected[-len(tree) :, 3].tolist()
    assert same_split(np.repeat(split_at_root(tree), weights), fcluster(expected, 2, "maxclust") == 1)


@pytest.mark.parametrize("seed", range(5))
def test_compiled_linkages_break_ties_as_scipy_does(seed):
    points = (np.random.default_rng(seed).random((300, 40)) < 0.1).astype(float)
    trees = link(pairwise_distances(csr_array(points)), np.ones(300, int), LINKAGES)
    for method in ("single", "complete"):
        assert (trees[method] == linkage(points, method)).all()
    expected = linkage(points, "average")  # whose rounding may put a parent below its child
    np.testing.assert_allclose(trees["average"][:, 2], expected[:, 2], rtol=1e-12)
    assert same_split(split_at_root(trees["average"]), split_at_root(expected))


@pytest.mark.parametrize("method", METHODS)
def test_equal_distances_still_give_two_clusters(method):
    side = split_in_two(csr_array(np.eye(7)), np.arange(1, 8), method).side
    assert 0 < side.sum() < 7


@pytest.mark.parametrize("width", [1, 5])
@pytest.mark.parametrize("seed", range(5))
def test_distances_equal_the_dense_ones(seed, width, monkeypatch):
    monkeypatch.setattr(distances, "_CELLS_AT_ONCE", 100)
    (points, _), (leaders, _) = tie_free(seed, width), tie_free(seed + 50, width)
    assert (pairwise_distances(csr_array(points)) == cdist(points, points)).all()
    assert (nearest(csr_array(points), csr_array(leaders)) == cdist(points, leaders).argmin(axis=1)).all()


def test_equal_points_are_found():
    points = csr_array(np.array([[0, 0], [1, 0], [0, 1], [1, 0], [2, 0], [0, 0]], float))
    assert first_equals(points).tolist() == [0, 1, 2, 1, 4, 0]


@pytest.mark.parametrize("turned", range(8))
def test_the_vote_does_not_depend_on_which_side_is_called_which(turned):
    sides = np.array([[1, 1, 1, 1, 0, 0], [1, 1, 1, 0, 0, 0], [1, 0, 1, 0, 0, 0]], bool)
    sides ^= np.array([turned & 1, turned & 2, turned & 4], bool)[:, None]
    assert same_split(majority_vote(list(sides), np.ones(6, int)), np.array([1, 1, 1, 0, 0, 0], bool))
