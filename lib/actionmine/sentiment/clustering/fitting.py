"""From the leaders and their weights to two named clusters."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from actionmine.sentiment.clustering.linkage import split_at_root
from actionmine.sentiment.clustering.methods import split_in_two
from actionmine.sentiment.clustering.steps import NEGATIVE, POSITIVE
from actionmine.sentiment.learn.metrics import auc, confusion_scores

if TYPE_CHECKING:
    from scipy.sparse import csr_array

NAMES = ("negative", "positive")


@dataclass(frozen=True)
class Fit:
    """Every array has one row for each point. A point stands for the texts nearest to it."""

    points: "csr_array"
    members: np.ndarray  # its texts: negative, positive, and without either label
    tones: np.ndarray  # their sum
    is_positive: np.ndarray
    trees: dict[str, np.ndarray]

    @classmethod
    def of(cls, points: "csr_array", members: np.ndarray, tones: np.ndarray, method: str, seed: int) -> "Fit":
        weights = members.sum(axis=1)
        split = split_in_two(points, weights, method, seed)
        return cls(points, members, tones, _positive_side(split.side, tones, weights), split.trees)

    @property
    def weights(self) -> np.ndarray:
        return self.members.sum(axis=1)

    def by_linkage(self, name: str) -> "Fit":
        """The clusters that one of the voters found."""
        return replace(
            self, is_positive=_positive_side(split_at_root(self.trees[name]), self.tones, self.weights)
        )

    def sizes(self) -> dict[str, int]:
        return {name: int(self.weights[self.is_positive == side].sum()) for side, name in enumerate(NAMES)}

    def margins(self) -> np.ndarray:
        """Rises along the line from the negative cluster's centre to the positive one's."""
        shares = [self.weights * (self.is_positive == side) for side in (False, True)]
        negative, positive = (self.points.T @ share / max(1, share.sum()) for share in shares)
        return self.points @ (positive - negative)

    def confusion(self) -> np.ndarray:
        """Labelled texts by label (rows) and cluster (columns), negative first."""
        return self.members[:, [NEGATIVE, POSITIVE]].T @ np.column_stack(
            [~self.is_positive, self.is_positive]
        )

    def scores(self) -> dict[str, float]:
        """Empty unless some texts have each label."""
        labelled = self.members[:, [NEGATIVE, POSITIVE]]
        if not labelled.any(axis=0).all():
            return {}
        scores: dict[str, Any] = confusion_scores(self.confusion())
        truth = np.repeat(np.tile([False, True], len(labelled)), labelled.ravel())
        scores["auc"] = auc(truth, np.repeat(self.margins(), labelled.sum(axis=1)))
        return {
            name: float(scores[name]) for name in ("accuracy", "balanced_accuracy", "auc", "majority_rate")
        }


def _positive_side(side: np.ndarray, tones: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The side with the higher mean tone is the positive one. A lone cluster goes by its tone's sign."""
    this, other = (tones[part].sum() / max(1, weights[part].sum()) for part in (side, ~side))
    return side if this > other else ~side
