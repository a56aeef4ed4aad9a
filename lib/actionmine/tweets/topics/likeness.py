"""Three measures of how alike words, or groups of them, are, from the counts of their contexts."""

import numpy as np

from actionmine.tweets.topics.contexts import Contexts

_GRID = 1024  # unit vectors are rounded to it, so that their products are exact on any number of threads


def interchangeable(contexts: Contexts) -> np.ndarray:
    """`[word, word]`: near 1 for words that stand in each other's place, as bag and luggage do."""
    beside = np.hstack([_associations(contexts.before), _associations(contexts.after)])
    vectors = np.hstack([_unit(beside), _unit(_associations(contexts.near))])
    return _cosines(vectors - vectors.mean(axis=0))


def related(near: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """`[group, group]`: near 1 for groups that come up in the same kind of text, as call and hold do."""
    surprises = _unit(np.sqrt(near + 0.1) - np.sqrt(_expected(near) + 0.1))
    return _cosines(surprises - (surprises * (sizes / sizes.sum())[:, None]).sum(axis=0))


def fitting(in_clause: np.ndarray, heads: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`[group, head]`: how well what is said of the group fits the head; and that in standard errors.

    The fit is 0 if no better than any words would, and 1 if as well as what is said of the head itself.
    """
    totals = in_clause.sum(axis=1, keepdims=True) + 1e-9
    shares = in_clause / totals
    others = in_clause.sum(axis=0) - in_clause[heads] + 0.1
    usual = others / others.sum(axis=1, keepdims=True)
    evidence = np.log(0.5 + 0.5 * shares[heads] / usual)
    # A head is scored on its own contexts as if each had not been counted yet.
    unseen = np.log(0.5 + 0.5 * np.maximum(in_clause[heads] - 1, 0) / totals[heads] / usual)
    own, by_chance = (shares[heads] * unseen).sum(axis=1), (usual * evidence).sum(axis=1)
    spread = np.sqrt((usual * (evidence - by_chance[:, None]) ** 2).sum(axis=1) + 1e-9)
    gains = np.einsum("gc,hc->gh", shares, evidence) - by_chance
    return gains / np.maximum(own - by_chance, 1e-3), gains / spread * np.sqrt(totals)


def _expected(counts: np.ndarray, damping: float = 1) -> np.ndarray:
    columns = counts.sum(axis=0) ** damping
    return counts.sum(axis=1, keepdims=True) * (columns / max(columns.sum(), 1))


def _associations(counts: np.ndarray) -> np.ndarray:
    """Positive pointwise mutual information, trusted more where the count is higher."""
    found = counts > 0
    seen, weights = counts[found], np.zeros_like(counts)
    weights[found] = np.maximum(np.log(seen / _expected(counts, 0.75)[found]), 0) * np.sqrt(seen)
    return weights


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.sqrt((vectors**2).sum(axis=1, keepdims=True)), 1e-9)


def _cosines(vectors: np.ndarray) -> np.ndarray:
    whole = np.round(_unit(vectors) * _GRID).astype(np.float32)
    return (whole @ whole.T).astype(np.float64) / _GRID**2
