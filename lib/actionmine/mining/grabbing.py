"""ARoGS, SARGS and apriori: from marked sets for the wanted class to candidate action rules."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import polars as pl

from actionmine.counting.grouping import HELD, SOURCE, TARGET, Groups, groups_in
from actionmine.counting.lookup import places_in, starts_of_runs
from actionmine.mining.pairing_kernel import TOO_FEW, Pairing, Pairs, Probes, pair_up, stable_hashes
from actionmine.mining.statistics import fewest_from_rows
from actionmine.rules.batches import RuleBatch
from actionmine.rules.term_sets import TermSets, in_order
from actionmine.tables.folding import FoldedTable
from actionmine.tables.layout import NO_TERM, Layout

_BATCH = 1 << 20  # terms in a batch, so that long rules take no more memory than short ones


@dataclass(frozen=True, eq=False)
class CountedGroups:
    """Stands in for a table in parts: all of its sets of terms that may be from-sides."""

    layout: Layout
    rows: int
    terms: np.ndarray
    sums: np.ndarray  # as in `Groups`
    is_tiny = False

    def on(self, attribute_sets: np.ndarray) -> Groups:
        attributes = self.layout.attribute_of[self.terms]
        numbers = places_in(attribute_sets, attributes)
        kept = numbers >= 0
        codes = self.terms[kept] - self.layout.offsets.astype(np.int32)[attributes[kept]]
        return Groups(numbers[kept], codes, self.sums[kept])


Rows = FoldedTable | CountedGroups


class Schemas(NamedTuple):
    sets: TermSets
    held: np.ndarray | None = None  # [schema, (hits, misses)] among the held-out rows

    def take(self, which: np.ndarray | slice) -> "Schemas":
        return Schemas(self.sets[which], None if self.held is None else self.held[which])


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

    def rows_needed(self, table: Rows, schemas: TermSets) -> np.ndarray:
        if self.log_p_limits is None:
            return np.zeros(len(schemas), np.int64)
        limits = self.log_p_limits[(schemas.terms != NO_TERM).sum(axis=1)]
        return fewest_from_rows(schemas.hits, schemas.matches, limits, table.rows, tiny=table.is_tiny)


def probes_of(schemas: np.ndarray, layout: Layout, algorithm: str) -> tuple[np.ndarray, np.ndarray]:
    """Each probe's schema, and which of its places the probe has. ARoGS takes one flexible term at a time."""
    if algorithm != "arogs":
        return np.arange(len(schemas)), schemas != NO_TERM
    owners, places = np.nonzero(schemas >= layout.first_flexible_term)
    is_stable = (schemas[owners] < layout.first_flexible_term) & (schemas[owners] != NO_TERM)
    return owners, is_stable | (np.arange(schemas.shape[1]) == places[:, None])


def grab_rules(table: Rows, schemas: Schemas, wanted: FromSides) -> Iterator[RuleBatch]:
    """Each schema with each of its from-sides, counted. They come from rows that exist."""
    size = max(1, 2 * _BATCH // schemas.sets.terms.shape[1])
    for start in range(0, max(len(schemas.sets), 1), size):
        yield from _grab(table, schemas.take(slice(start, start + size)), wanted)


def _grab(table: Rows, schemas: Schemas, wanted: FromSides) -> Iterator[RuleBatch]:
    needs = wanted.rows_needed(table, schemas.sets)
    has_hope = needs <= table.rows - schemas.sets.matches
    wanted.skipped[TOO_FEW] += len(has_hope) - has_hope.sum()
    (sets, held), needs, layout = schemas.take(has_hope), needs[has_hope], table.layout
    owners, is_probed = probes_of(sets.terms, layout, wanted.algorithm)
    is_whole = wanted.algorithm != "arogs"
    probes = sets.terms if is_whole else in_order(np.where(is_probed, sets.terms[owners], NO_TERM))
    for probe, codes, sums in _pairs(table, probes, needs[owners], wanted):
        schema = owners[probe]
        counts = _from_side(sums[:, :HELD]) | {
            "to_matches": sets.matches[schema],
            "to_hits": sets.hits[schema],
        }
        if held is not None:
            to_side = {"to_matches": held[schema].sum(axis=1), "to_hits": held[schema, 0]}
            counts |= {f"held_{name}": each for name, each in (_from_side(sums[:, HELD:]) | to_side).items()}
        after = sets.terms[schema]
        if not is_whole or codes.shape[1] != after.shape[1]:  # bring each code to its place in the schema
            places = np.maximum(np.cumsum(is_probed[probe], axis=1) - 1, 0)
            codes = np.take_along_axis(codes, places, axis=1) * is_probed[probe]
        offsets = layout.offsets.astype(np.int32)[layout.attribute_of[after]]
        yield RuleBatch(np.where(after == NO_TERM, NO_TERM, offsets + codes), after, pl.DataFrame(counts))


def _from_side(sums: np.ndarray) -> dict[str, np.ndarray]:
    return {"from_matches": sums.sum(axis=1), "from_hits": sums[:, SOURCE], "from_wanted": sums[:, TARGET]}


def _pairs(
    table: Rows, terms: np.ndarray, needs: np.ndarray, wanted: FromSides
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Batches of (probe, the from-side's codes, its sums). The first is empty, but has its columns."""
    yield np.empty(0, np.int64), terms[:0], np.empty((0, 2 * HELD), np.int64)
    if not len(terms):
        return
    order, attribute_sets, probes = _arranged(terms, needs, table.layout)
    room = max(_BATCH // (4 + terms.shape[1]), 2 * int(np.diff(probes.starts).max()))
    out = Pairs(np.empty(room, np.int64), np.empty(room, np.int64), wanted.skipped)
    pairing = Pairing(all_differ=wanted.algorithm != "apriori", min_source_share=wanted.min_share)
    for groups in _groups(table, attribute_sets, wanted):
        done = 0
        while done < len(groups.sums):
            done, used = pair_up(groups, done, probes, pairing, out, tiny=table.is_tiny)
            chosen = out.groups[:used]
            yield order[out.probes[:used]], groups.codes[chosen], groups.sums[chosen].astype(np.int64)


def _arranged(terms: np.ndarray, needs: np.ndarray, layout: Layout) -> tuple[np.ndarray, np.ndarray, Probes]:
    """The order that the kernel needs, the distinct sets of attributes, and the probes in that order."""
    attributes = layout.attribute_of[terms]
    is_stable = (attributes >= 0) & (attributes < layout.stable_count)
    codes = terms - layout.offsets.astype(np.int32)[attributes]
    hashes = stable_hashes(codes, is_stable)
    order = np.lexsort([needs, hashes, *attributes.astype(np.int16).T[::-1]])
    starts = np.flatnonzero(starts_of_runs(attributes[order]))
    attribute_sets = attributes[order[starts]]
    probes = Probes(
        codes=codes[order],
        hashes=hashes[order],
        needs=needs[order],
        starts=np.append(starts, len(order)),
        lengths=(attribute_sets >= 0).sum(axis=1),
        stable_lengths=is_stable[order[starts]].sum(axis=1),
    )
    return order, attribute_sets, probes


def _groups(table: Rows, attribute_sets: np.ndarray, wanted: FromSides) -> Iterator[Groups]:
    if isinstance(table, CountedGroups):
        return iter([table.on(attribute_sets)])
    return groups_in(table, attribute_sets, wanted.source, wanted.target, wanted.min_hits)
