"""Correlation-based feature selection: terms that agree with the class, but not with each other."""

import numpy as np

from actionmine.sentiment.ngrams.scores import symmetrical_uncertainty

CANDIDATES = 2000  # the search runs among this many terms, those most correlated with the class


def forward_search(
    relevance: np.ndarray, together: np.ndarray, texts: int, size: int | None
) -> tuple[np.ndarray, np.ndarray]:
    """Add the term that leaves the highest merit, again and again. Returns the terms and each new merit.

    `relevance` is each term's symmetrical uncertainty with the class, and `together[i, j]` counts the
    texts that have both terms. With a `size`, the search goes on to that many terms, as Weka's ranking
    does; without, it ends when no term raises the merit.
    """
    present = together.diagonal()
    redundancy = np.zeros(len(relevance))  # each term's summed correlation with the chosen ones
    chosen: list[int] = []
    merits = [0.0]
    total_relevance = total_redundancy = 0.0
    for count in range(1, min(len(relevance), size or len(relevance)) + 1):
        # Hall's merit, k·mean(r_cf) / sqrt(k + k(k-1)·mean(r_ff)), with its means multiplied out.
        merit = (total_relevance + relevance) / np.sqrt(count + 2 * (total_redundancy + redundancy))
        merit[chosen] = -1
        best = int(merit.argmax())
        if size is None and merit[best] <= merits[-1]:
            break
        chosen.append(best)
        merits.append(merit[best])
        total_relevance += relevance[best]
        total_redundancy += redundancy[best]
        with_and_without = np.stack([together[best], present - together[best]], axis=1)
        sizes = np.array([present[best], texts - present[best]])
        redundancy += symmetrical_uncertainty(with_and_without, sizes)
    return np.array(chosen, np.intp), np.array(merits[1:])
