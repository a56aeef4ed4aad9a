"""ARoGS, SARGS and apriori: from marked sets for the wanted class to candidate action rules."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from actionmine.mining.pairing_kernel import HELD, OTHER, SOURCE, TARGET, TOO_FEW, pair_up, stable_hashes
from actionmine.mining.statistics import fewest_from_rows
from actionmine.rules.batches import RuleBatch
from actionmine.rules.term_sets import TermSets, in_order
from actionmine.tables.folding import FoldedTable
from actionmine.tables.layout import NO_TERM

_BATCH = 1 << 20  # terms in a batch, so that long rules take no more memory than short ones


@dataclass(frozen=True)
class FromSides:
    """Which from-sides are worth counting. The last two bounds only spare work: thresholds come later."""

    algorithm: str
    source: int
    target: int
    min_hits: int = 1
    min_share: float = 0.0  # of the source class
    log_p_limits: np.ndarray | None = None  # by a rule's length
    skipped: np.ndarray = field(default_factory=lambda: np.zeros(2, np.int64))  # by those two bounds

    def rows_needed(self, table: FoldedTable, schemas: TermSets) -> np.ndarray:
        if self.log_p_limits is None:
            return np.zeros(len(schemas), np.int64)
        limits = self.log_p_limits[(schemas.terms != NO_TERM).sum(axis=1)]
        return fewest_from_rows(schemas.hits, schemas.matches, limits, table.rows, tiny=table.is_tiny)


def grab_rules(table: FoldedTable, schemas: TermSets, wanted: FromSides) -> Iterator[RuleBatch]:
    """Each schema with each of its from-sides, counted. They come from rows that exist."""
    size = max(1, 2 * _BATCH // schemas.terms.shape[1])
    for start in range(0, max(len(schemas), 1), size):
        yield from _grab(table, schemas[start : start + size], wanted)


def _grab(table: FoldedTable, schemas: TermSets, wanted: FromSides) -> Iterator[RuleBatch]:
    needs = wanted.rows_needed(table, schemas)
    has_hope = needs <= table.rows - schemas.matches
    wanted.skipped[TOO_FEW] += len(schemas) - has_hope.sum()
    schemas, needs, algorithm = schemas[has_hope], needs[has_hope], wanted.algorithm
    layout = table.layout
    owners, probes = np.arange(len(schemas)), schemas.terms
    if algorithm == "arogs":
        owners, places = np.nonzero(schemas.terms >= layout.first_flexible_term)
        is_probed = (schemas.terms[owners] < layout.first_flexible_term) | (
            np.arange(probes.shape[1]) == places[:, None]
        )
        probes = in_order(np.where(is_probed, schemas.terms[owners], NO_TERM))
    held_to_sides = _count_held(table, schemas, wanted.target) if len(table.held) else None
    for probe, samples, sums in _pairs(table, probes, needs[owners], layout.stable_count, wanted):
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
    itself = FromSides("sargs", target, target)
    for probe, _, sums in _pairs(
        table, schemas.terms, np.zeros(len(schemas), np.int64), len(table.codes), itself
    ):
        counts[probe] = sums[:, HELD:]
    return counts


def _pairs(
    table: FoldedTable, probes: np.ndarray, needs: np.ndarray, stable_count: int, wanted: FromSides
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Batches of (probe, a row of the from-side, the from-side's sums)."""
    if not len(probes):  # one empty batch, which still has its columns
        yield np.empty(0, np.int64), np.empty(0, np.int32), np.empty((0, 2 * HELD), np.int64)
        return
    layout = table.layout
    attributes = layout.attribute_of[probes]
    codes = probes - layout.offsets.astype(np.int32)[attributes]
    hashes = stable_hashes(codes, (attributes >= 0) & (attributes < stable_count))
    order = np.lexsort([needs, hashes, *attributes.astype(np.int16).T[::-1]])
    attributes = attributes[order]
    starts = np.flatnonzero(np.concatenate([[True], (attributes[1:] != attributes[:-1]).any(axis=1), [True]]))
    pairs = np.empty(
        (max(_BATCH // (4 + probes.shape[1]), 2 * int(np.diff(starts).max())), 2 + 2 * HELD), np.int32
    )
    rows = (
        table.codes,
        layout.offsets,
        _kinds(table, wanted.source, wanted.target),
        table.weights,
        table.held,
    )
    relation = (stable_count, wanted.min_hits, wanted.algorithm != "apriori")
    grouped = (attributes[starts[:-1]], starts, codes[order], hashes[order])
    bounds = (needs[order], wanted.min_share, wanted.skipped)
    next_set = next_cell = 0
    while next_set < len(starts) - 1:
        next_set, next_cell, used = pair_up(
            *rows, *relation, *grouped, *bounds, next_set, next_cell, pairs, tiny=table.is_tiny
        )
        yield order[pairs[:used, 0]], pairs[:used, 1], pairs[:used, 2:].astype(np.int64)
