"""Finds the ranges of one or two numbers in which a model is most wrong, whatever their shape."""

from collections.abc import Iterator

import numpy as np

Span = tuple[int, int]  # of levels, without the last


def worst_boxes(sums: np.ndarray, sizes: np.ndarray, bar: float, count: int) -> Iterator[tuple[Span, Span]]:
    """`sums` and `sizes` are the residuals and their variances, by the two numbers' levels.

    Each box is taken out of the residuals before the next is sought, as in boosting.
    """
    sums = sums.copy()
    for _ in range(count):
        across, score = _start(sums, sizes), 0.0
        for _ in range(2 if sums.shape[1] > 1 else 1):
            down, score = _worst_span(
                sums[:, slice(*across)].sum(axis=1), sizes[:, slice(*across)].sum(axis=1)
            )
            if sums.shape[1] > 1:
                across, score = _worst_span(sums[slice(*down)].sum(axis=0), sizes[slice(*down)].sum(axis=0))
        if score < bar:
            return
        yield down, across
        box = slice(*down), slice(*across)
        sums[box] -= sizes[box] * sums[box].sum() / (sizes[box].sum() + 1)


def _start(sums: np.ndarray, sizes: np.ndarray) -> Span:
    """The columns of the worst block in a coarse grid."""
    down, across = (np.arange(0, length, max(1, length // 10)) for length in sums.shape)
    total, size = (np.add.reduceat(np.add.reduceat(each, down), across, axis=1) for each in (sums, sizes))
    column = int((total**2 / (size + 1)).argmax()) % len(across)
    return int(across[column]), int(np.append(across, sums.shape[1])[column + 1])


def _worst_span(sums: np.ndarray, sizes: np.ndarray) -> tuple[Span, float]:
    total, size = (np.append(0, np.cumsum(each)) for each in (sums, sizes))
    scores = (total - total[:, None]) ** 2 / (np.abs(size - size[:, None]) + 1)
    first, last = sorted(divmod(int(scores.argmax()), len(total)))
    return (first, last), float(scores[first, last])
