"""Divides the search among tasks: evenly, and so that they repeat little of each other's work."""

from dataclasses import dataclass

import numpy as np

_PIECES_PER_TASK = 8  # at least, so that wrong guesses of their work even out


@dataclass(frozen=True)
class Portion:
    """One task's part of some work."""

    number: int = 0
    of: int = 1

    def pieces(self, rows: np.ndarray, all_rows: int, attributes: int, max_length: int) -> np.ndarray:
        """For the unit of each term, given its `rows` by rank: (this portion's piece, the unit's pieces).

        The portion has no part in a unit where the first is not below the second. Every piece lays out its
        unit's bitsets again, so a unit is split only if its search dwarfs that, or it is a large part of all.
        """
        later_terms = np.arange(len(rows))[::-1]
        sets = np.ones(len(rows))
        for length in range(1, min(max_length, 6)):
            sets *= np.maximum(later_terms - length + 1, 0) / length
        layout, search = float(attributes), sets / 1000  # per row, in the time that laying out one cell takes
        is_common = rows * 32 * self.of > all_rows  # a rare term's rows hold few of the possible sets
        work = rows * (layout + search * is_common)
        wanted = np.maximum(
            search * is_common / layout / 4, work * _PIECES_PER_TASK * self.of / max(work.sum(), 1)
        )
        pieces = np.clip(np.ceil(wanted), 1, self.of).astype(np.int64)
        heaviest_first = np.argsort(-work / pieces, kind="stable")
        first_task = np.empty_like(pieces)
        first_task[heaviest_first] = np.cumsum(pieces[heaviest_first]) - pieces[heaviest_first]
        return np.stack([(self.number - first_task) % self.of, pieces], axis=1)
