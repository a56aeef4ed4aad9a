"""ARoGS, SARGS and apriori: from marked sets for the wanted class to candidate action rules."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from actionmine.mining.pairing_kernel import HELD, OTHER, SOURCE, TARGET, pair_up, stable_hashes
from actionmine.mining.term_sets import TermSets, in_order
from actionmine.rules.batches import RuleBatch
from actionmine.tables.folding import FoldedTable
from actionmine.tables.layout import NO_TERM

_BATCH = 1 << 20  # terms in a batch, so that long rules take no more memory than short ones


def grab_rules(
    table: FoldedTable, schemas: TermSets, source: int, target: int, algorithm: str, min_from_hits: int
) -> Iterator[RuleBatch]:
    """Each schema with each of its from-sides, counted. They come from rows that exist."""
    size = max(1, 2 * _BATCH // schemas.terms.shape[1])
    for start in range(0, max(len(schemas), 1), size):
        yield from _grab(table, schemas[start : start + size], source, target, algorithm, min_from_hits)


def _grab(
    table: FoldedTable, schemas: TermSets, source: int, target: int, algorithm: str, min_from_hits: int
) -> Iterator[RuleBatch]:
    layout = table.layout
    owners, probes = np.arange(len(schemas)), schemas.terms
    if algorithm == "arogs":
        owners, places = np.nonzero(schemas.terms >= layout.first_flexible_term)
        is_probed = (schemas.terms[owners] < layout.first_flexible_term) | (
            np.arange(probes.shape[1]) == places[:, None]
        )
        probes = in_order(np.where(is_probed, schemas.terms[owners], NO_TERM))
    held_to_sides = _count_held(table, schemas, target) if len(table.held) else None
    kinds = _kinds(table, source, target)
    for probe, samples, sums in _pairs(
        table, probes, kinds, layout.stable_count, min_from_hits, all_differ=algorithm != "apriori"
    ):
        schema = owners[probe]
        counts = _from_side(sums[:, :HELD]) | {
            "to_matches": schemas.matches[schema],
            "to_hits": schemas.hits[schema],
        }
        if held_to_sides is not None:
            held = _from_side(sums[:, HELD:])
            held |= {
                "to_matches": held_to_sides[schema].sum(axis=1),
                "to_hits": held_to_sides[schema, SOURCE],
            }
            counts |= {f"held_{name}": values for name, values in held.items()}
        after = schemas.terms[schema]
        attributes = layout.attribute_of[after]
        from_codes = table.codes[attributes, samples[:, None]].astype(np.int32)
        if algorithm == "arogs":
            from_codes *= is_probed[probe]
        before = np.where(after == NO_TERM, NO_TERM, layout.offsets.astype(np.int32)[attributes] + from_codes)
        yield RuleBatch(before, after, pl.DataFrame(counts))


def _from_side(sums: np.ndarray) -> dict[str, np.ndarray]:
    return {"from_matches": sums.sum(axis=1), "from_hits": sums[:, SOURCE], "from_wanted": sums[:, TARGET]}


def _kinds(table: FoldedTable, source: int, target: int) -> np.ndarray:
    by_class = np.full(len(table.layout.decision) + 1, OTHER, np.uint8)
    by_class[target], by_class[source] = TARGET, SOURCE
    return by_class[table.classes]


def _count_held(table: FoldedTable, schemas: TermSets, target: int) -> np.ndarray:
    """The schemas' own held-out rows, by kind. With every attribute stable, a probe pairs with itself."""
    counts = np.zeros((len(schemas), HELD), np.int64)
    kinds = _kinds(table, target, target)
    for probe, _, sums in _pairs(table, schemas.terms, kinds, len(table.codes), 1, all_differ=True):
        counts[probe] = sums[:, HELD:]
    return counts


def _pairs(
    table: FoldedTable,
    probes: np.ndarray,
    kinds: np.ndarray,
    stable_count: int,
    min_source: int,
    all_differ: bool,
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Batches of (probe, a row of the from-side, the from-side's sums)."""
    if not len(probes):  # one empty batch, which still has its columns
        yield np.empty(0, np.int64), np.empty(0, np.int32), np.empty((0, 2 * HELD), np.int64)
        return
    layout = table.layout
    attributes = layout.attribute_of[probes]
    codes = probes - layout.offsets.astype(np.int32)[attributes]
    hashes = stable_hashes(codes, (attributes >= 0) & (attributes < stable_count))
    order = np.lexsort([hashes, *attributes.astype(np.int16).T[::-1]])
    attributes = attributes[order]
    starts = np.flatnonzero(np.concatenate([[True], (attributes[1:] != attributes[:-1]).any(axis=1), [True]]))
    pairs = np.empty(
        (max(_BATCH // (4 + probes.shape[1]), 2 * int(np.diff(starts).max())), 2 + 2 * HELD), np.int32
    )
    rows = (table.codes, layout.offsets, kinds, table.weights, table.held)
    grouped = (attributes[starts[:-1]], starts, codes[order], hashes[order])
    next_set = next_cell = 0
    while next_set < len(starts) - 1:
        next_set, next_cell, used = pair_up(
            *rows,
            stable_count,
            min_source,
            all_differ,
            *grouped,
            next_set,
            next_cell,
            pairs,
            tiny=table.is_tiny,
        )
        yield order[pairs[:used, 0]], pairs[:used, 1], pairs[:used, 2:].astype(np.int64)
