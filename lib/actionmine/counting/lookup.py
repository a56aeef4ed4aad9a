"""Sorts and looks up many sets at once. A set is a row of rising numbers, padded with -1."""

import numpy as np
import polars as pl


def _keys(sets: np.ndarray, width: int, bits: int) -> pl.DataFrame:
    """Few numbers for each set, which sort as it does."""
    keys = {}
    for first in range(0, width, 63 // bits):
        key = np.zeros(len(sets), np.int64)
        for place in range(first, min(width, first + 63 // bits)):
            key <<= bits
            if place < sets.shape[1]:
                key += sets[:, place] + 1
        keys[str(first)] = key
    return pl.DataFrame(keys)


def _bits(*arrays: np.ndarray) -> int:
    return (1 + max(int(array.max(initial=0)) for array in arrays)).bit_length()


def rising_order(sets: np.ndarray) -> np.ndarray:
    """As in a dictionary: a set comes just before those that start with it."""
    keys = _keys(sets, sets.shape[1], _bits(sets))
    return (
        np.lexsort([key.to_numpy() for key in keys][::-1])
        if keys.width > 1
        else keys["0"].to_numpy().argsort()
    )


def starts_of_runs(sets: np.ndarray) -> np.ndarray:
    """Whether each row differs from the one before."""
    is_new = np.zeros(len(sets), np.bool_)
    is_new[:1] = True
    for column in sets.T:
        is_new[1:] |= column[1:] != column[:-1]
    return is_new


def distinct(sets: np.ndarray) -> np.ndarray:
    """Each set once, in rising order."""
    rising = sets[rising_order(sets)]
    return rising[starts_of_runs(rising)]


def places_in(known: np.ndarray, sets: np.ndarray) -> np.ndarray:
    """The row of each of `sets` among the distinct `known` ones, or -1."""
    shape = max(known.shape[1], sets.shape[1]), _bits(known, sets)
    asked, answers = _keys(sets, *shape), _keys(known, *shape).with_row_index("place")
    found = asked.join(answers, on=asked.columns, how="left", maintain_order="left")
    return found["place"].cast(pl.Int32).fill_null(-1).to_numpy()


def subsets_without_one(sets: np.ndarray) -> list[np.ndarray]:
    """For sets of one length, by place: each set without the term there."""
    return [np.delete(sets, place, axis=1) for place in range(sets.shape[1])]
