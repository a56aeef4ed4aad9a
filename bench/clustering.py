"""The three-linkage vote against scikit-learn and SciPy, and how `caaria` and `cluster` scale."""

from bench.harness import GIGABYTE, Bench

_UNIGRAMS = """\
import numpy as np, polars as pl
from actionmine.sentiment.clustering.methods import majority_vote
from actionmine.sentiment.clustering.options import ClusterOptions
from actionmine.sentiment.ngrams.bags import Bags
from actionmine.sentiment.ngrams.preprocessing import Preprocessing
tweets = pl.read_csv({path!r}).filter(pl.col("label") != "neutral").head({rows})
bags = Preprocessing("1", ClusterOptions().remove).bags(tweets["text"])
points = Bags.stacked([bags]).matrix().astype(float)
"""
_SPARSE = """\
from actionmine.sentiment.clustering.distances import first_equals
from actionmine.sentiment.clustering.methods import split_in_two
def vote(points):
    leaders, leader_of, weights = np.unique(first_equals(points), return_inverse=True, return_counts=True)
    return split_in_two(points[leaders], weights, "cooperative").side[leader_of]
"""
_PEER = """\
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform
from sklearn.metrics import pairwise_distances
from actionmine.sentiment.clustering.linkage import LINKAGES, split_at_root
def vote(points):
    distances = squareform(pairwise_distances(points), checks=False)
    sides = [split_at_root(linkage(distances, method)) for method in LINKAGES]
    return majority_vote(sides, np.ones(points.shape[0], int))
"""


def run(bench: Bench) -> None:
    _vote(bench)
    for name in ("caaria", "cluster"):
        _growth(bench, name)


def _vote(bench: Bench) -> None:
    """Both start from the same sparse matrix, compute its distances once, and run warm on one core."""
    hcr, rows = bench.public("hcr.csv"), 1500 if bench.quick else 1922
    case = f"three-linkage vote on {rows:,} {'HCR' if hcr else 'synthetic'} tweets' unigrams"
    setup = _UNIGRAMS.format(path=str(hcr or bench.tweets(5000, "csv")), rows=rows)
    smaller_cluster = "int(min(result.sum(), (~result).sum()))"
    ours, peer = (
        bench.call(case, contender, setup + code, "vote(points)", smaller_cluster, one_core=True)
        for contender, code in (("actionmine", _SPARSE), ("scikit-learn and SciPy", _PEER))
    )
    bench.same_answers(ours, peer)
    bench.at_least(f"{case}: times as fast as scikit-learn and SciPy", peer.seconds / ours.seconds, 2)


def _growth(bench: Bench, name: str) -> None:
    few, many = (2000, 20_000) if bench.quick else (100_000, 1_000_000)
    small, large = (
        bench.job(f"{name} on {count:,} tweets", "-r local", name, bench.tweets(count, "csv"), "-r", "local")
        for count in (few, many)
    )
    bench.at_most(f"{large.case}: times as long as on {few:,}", large.seconds / small.seconds, 15)
    bench.at_most(f"{large.case}: GB in the largest process", large.process_bytes / GIGABYTE, 1.5)
