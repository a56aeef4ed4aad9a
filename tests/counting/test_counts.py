from itertools import combinations

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from actionmine.base.cells import Spelling
from actionmine.counting.candidates import Join
from actionmine.counting.counters import Remembering
from actionmine.counting.lookup import distinct, places_in
from actionmine.counting.tables import TableInMemory
from actionmine.rules.term_sets import in_order
from actionmine.tables.columns import Column
from actionmine.tables.folding import FoldedTable
from actionmine.tables.layout import Layout


def column(name, size):
    values = pl.int_range(size, eager=True).cast(pl.String)
    return Column(name, "text", values, values)


def random_table(rng, rows, sizes, heaviest, holds_out):
    layout = Layout(
        column("D", 3), tuple(column(f"c{n}", size) for n, size in enumerate(sizes)), 0, Spelling()
    )
    codes = np.array([(size + 1) * rng.random(rows) ** 4 for size in sizes]).astype(
        np.min_scalar_type(max(sizes))
    )
    weights, held = rng.integers(0, heaviest + 1, (2, rows), np.int32)
    return FoldedTable(layout, codes, rng.integers(0, 4, rows, np.uint8), weights, held[: rows * holds_out])


def random_sets(rng, table, count):
    """Parts of the table's own rows, so that they match some; short and long ones, and repeats."""
    rows = table.codes[:, rng.integers(len(table.weights), size=count)].T.astype(np.int64)
    sets = in_order(
        np.where((rows > 0) & (rng.random(rows.shape) < 0.6), rows + table.layout.offsets[:-1], -1)
    )
    return sets[sets[:, 0] >= 0]


def naive_counts(table, sets, classes):
    layout, sides = table.layout, [table.classes == code for code in classes]
    sides.append(~np.isin(table.classes, classes))
    counts = []
    for terms in sets:
        matches = np.ones(len(table.weights), bool)
        for term in terms[terms >= 0]:
            attribute = layout.attribute_of[term]
            matches &= table.codes[attribute] == term - layout.offsets[attribute]
        parts = [table.weights, table.held] if table.held.any() else [table.weights]
        counts.append([int(weights[matches & side].sum()) for weights in parts for side in sides])
    return counts


@settings(max_examples=60)
@given(
    st.integers(0, 10**6),
    st.integers(1, 400),
    st.lists(st.sampled_from([1, 2, 3, 9, 300, 70_000]), min_size=1, max_size=6),
    st.sampled_from([1, 5, 100_000]),
    st.booleans(),
    st.sampled_from([[1], [3, 1], [1, 2, 3]]),
)
def test_counts_equal_the_naive_ones(seed, rows, sizes, heaviest, holds_out, classes):
    rng = np.random.default_rng(seed)
    table = random_table(rng, rows, sizes, heaviest, holds_out)
    sets = random_sets(rng, table, 200)
    assert TableInMemory(table).count(sets, classes).tolist() == naive_counts(table, sets, classes)


def test_many_rows_are_counted_in_blocks_and_many_sets_on_their_rarest_terms_rows():
    rng = np.random.default_rng(0)
    table = random_table(rng, 400_000, [2, 3, 3, 4, 5, 6, 20], 1, False)
    sets = random_sets(rng, table, 60_000)
    counts = TableInMemory(table).count(sets, [2])
    assert counts[:150].tolist() == naive_counts(table, sets[:150], [2])


@pytest.mark.parametrize(("largest", "width"), [(5, 3), (2**31 - 2, 2), (2**20, 7)])
def test_lookups_are_exact_however_many_numbers_a_set_takes(largest, width):
    rng = np.random.default_rng(largest)
    known, asked = (in_order(rng.choice([-1, 0, 1, largest], (n, width)).astype(np.int32)) for n in (40, 300))
    rising = distinct(known).tolist()
    assert rising == sorted(map(list, set(map(tuple, known.tolist()))))
    places = {tuple(term for term in terms if term >= 0): place for place, terms in enumerate(rising)}
    expected = [places.get(tuple(terms[terms >= 0]), -1) for terms in asked]
    assert places_in(distinct(known), asked).tolist() == expected


@pytest.mark.parametrize("length", [1, 2, 3])
def test_a_join_gives_the_sets_whose_subsets_are_all_there(length):
    attribute_of = np.array([0, 0, 1, 2, 2, 2, 3, 4, 4, -1])
    rng = np.random.default_rng(length)

    def every(size):
        return [
            terms for terms in combinations(range(9), size) if len(set(attribute_of[list(terms)])) == size
        ]

    sets = [terms for terms in every(length) if rng.random() < 0.8]
    longer, subsets = Join(np.array(sets, np.int32), attribute_of).candidates()
    expected = [terms for terms in every(length + 1) if set(combinations(terms, length)) <= set(sets)]
    assert list(map(tuple, longer.tolist())) == expected != []
    for terms, rows in zip(expected, subsets, strict=True):
        assert [sets[row] for row in rows] == [terms[:p] + terms[p + 1 :] for p in range(length + 1)]


def test_no_set_is_counted_twice_and_expected_ones_come_with_the_first():
    rng = np.random.default_rng(1)
    table = random_table(rng, 300, [3, 3, 4, 4], 3, True)
    sets, passes = distinct(random_sets(rng, table, 100)), []

    def count(asked, classes):
        passes.append(len(asked))
        return TableInMemory(table).count(asked, classes)

    counter = Remembering(count, [1, 2, 3], sets[:20])
    for asked, classes in [(sets[:5], [2]), (sets[5:20], [3, 1]), (sets[10:24], [1]), (sets[:0], [1])]:
        assert counter.count(asked, classes).tolist() == naive_counts(table, asked, classes)
    assert passes == [20, 4]
