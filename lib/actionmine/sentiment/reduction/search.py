"""The search for each row's best classmates, through an inverted index."""

import numpy as np

from actionmine.base.compiled import Kernel


@Kernel
def absorb_classmates(
    indptr: np.ndarray, terms: np.ndarray, starts: np.ndarray, holders: np.ndarray, needed: np.ndarray
) -> np.ndarray:
    """For each row of one class, the row that absorbs it, which may be itself.

    Row r has `terms[indptr[r] : indptr[r + 1]]`; term t is in the rows `holders[starts[t] : starts[t + 1]]`.
    Terms are numbered from the rarest. A row of k terms must share `needed[k]`, which is at least 1.
    """
    height, width = len(indptr) - 1, len(starts) - 1
    absorber = np.full(height, -1, np.int64)
    held_by = np.full(width, -1, np.int64)  # the last growing row to have each term
    live = starts[:-1].copy()  # a term's holders before this place are all absorbed
    growing = np.empty(width, np.int64)
    hits = np.zeros(height, np.int32)
    met = np.empty(height, np.int64)

    for seed in range(height):
        if absorber[seed] >= 0:
            continue
        size, queued = 0, 1
        met[0] = seed
        while queued:
            # Shared counts hold until the row grows, so one search serves any number of copies.
            before = size
            for place in range(queued):
                row = met[place] % height
                absorber[row] = seed
                for term in terms[indptr[row] : indptr[row + 1]]:
                    if held_by[term] != seed:
                        held_by[term] = seed
                        growing[size] = term
                        size += 1
                if size > before:
                    break
            need = needed[size]
            if size == before or need > size:
                break

            # A match must have some of the rarer terms, so the longest lists of holders go unread.
            unread = need - 1 - need // 4
            growing[:size].sort()
            found = 0
            for term in growing[: size - unread]:
                while live[term] < starts[term + 1] and absorber[holders[live[term]]] >= 0:
                    live[term] += 1
                for row in holders[live[term] : starts[term + 1]]:
                    if hits[row] == 0:
                        met[found] = row
                        found += 1
                    hits[row] += 1

            queued = 0
            for place in range(found):
                row = met[place]
                if hits[row] + unread >= need and absorber[row] < 0:
                    shared = 0
                    for term in terms[indptr[row] : indptr[row + 1]]:
                        shared += held_by[term] == seed
                    if shared >= need:
                        met[queued] = (size - shared) * height + row  # most shared first, then the earliest
                        queued += 1
                hits[row] = 0
            met[:queued].sort()
    return absorber
