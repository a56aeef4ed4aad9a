"""--forest, and the original programs' files."""

from collections import defaultdict
from fractions import Fraction
from statistics import mean

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from actionmine import UserError
from actionmine.flow import Engine
from actionmine.io.intake import open_intake
from actionmine.mining.forest import partitions
from actionmine.pipelines.preparation import prepare
from actionmine.pipelines.questions import ActionOptions
from tests import naive_miner
from tests.synthetic_tables import CHANGE_FLAGS, as_frame, mine_in_shares, random_rows, write_csv

ROWS = random_rows(0, 300, attributes="ABC", signal=0.9)


def partition_rows(count, stratified):
    options = ActionOptions.from_keywords({"decision": "D", "stable": "C"})
    with Engine() as engine:
        table = (
            prepare(
                engine, open_intake(as_frame(ROWS), options.read, engine), options.columns, options.tweets
            )
            .fold(engine)
            .folded
        )
    for part in partitions(table, count, stratified, seed=0):
        columns = zip(
            [table.layout.decision, *table.layout.attributes], [part.classes, *part.codes], strict=True
        )
        cells = {column.name: column.decode(np.repeat(codes, part.weights)) for column, codes in columns}
        yield [dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True)]


@pytest.mark.parametrize("merge", ["vote", "sum"])
def test_one_partition_is_the_exact_run(run, tmp_path, merge):
    arguments = [write_csv(tmp_path / "t.csv", ROWS), *CHANGE_FLAGS, "--stable", "C"]
    exact = run("arogs", *arguments, "--paper")
    assert exact.records
    assert run("arogs", *arguments, "--forest", 1, "--merge", merge).out == exact.out


def test_stratified_partitions_share_every_class_evenly():
    parts = list(partition_rows(4, stratified=True))
    assert sorted(sorted(map(str, row.items())) for part in parts for row in part) == sorted(
        sorted(map(str, row.items())) for row in ROWS
    )
    for wanted in ("d0", "d1", "d2"):
        counts = [sum(row["D"] == wanted for row in part) for part in parts]
        assert max(counts) - min(counts) <= 1


@pytest.mark.parametrize("split", ["random", "stratified"])
@pytest.mark.parametrize("merge", ["vote", "sum"])
def test_merging_equals_a_naive_merge(split, merge):
    finds = defaultdict(list)
    for rows in partition_rows(4, split == "stratified"):
        options = {"algorithm": "sargs", "certainty": 1, "max_length": 3, "source": "d0", "target": "d1"}
        rules = naive_miner.action_rules(
            rows, ["C"], ["A", "B"], measure="two-sided", min_support=1, min_confidence=0, **options
        )
        for stable, changes, counts, support, confidence, *_ in rules:
            if counts[3] >= 2 and (merge == "sum" or (support >= 2 and confidence >= 0.6)):
                finds[str((stable, changes))].append((support, confidence))
    merged = {
        rule: (
            (sum if merge == "sum" else mean)(s for s, _ in found),
            pytest.approx(mean(c for _, c in found)),
        )
        for rule, found in finds.items()
        if (
            len(found) >= 2
            if merge == "vote"
            else sum(s for s, _ in found) >= 2 and mean(c for _, c in found) >= 0.6
        )
    }
    records = mine_in_shares(as_frame(ROWS), 2, stable="C", forest=4, split=split, merge=merge)
    assert merged
    assert {str(rule[:2]): rule[3:5] for rule in naive_miner.as_naive(records)} == merged
    assert all(record["approximate"] for record in records)
    assert mine_in_shares(as_frame(ROWS[::-1]), 1, stable="C", forest=4, split=split, merge=merge) == records


@pytest.mark.parametrize(("names", "delimiter"), [("A\nB\nC\nD\n", ","), ("\ufeffA\tB\tC\tD\r\n", "\t")])
def test_the_original_files(run, tmp_path, names, delimiter):
    (tmp_path / "attributes.txt").write_text(names)
    (tmp_path / "parameters.txt").write_text("C\r\nD\r\nd0\td1\r\n3\t1")
    lines = [delimiter.join(row[name] or "?" for name in "ABCD") for row in ROWS]
    (tmp_path / "data.txt").write_text("\n".join(lines))
    files = ["--attributes", tmp_path / "attributes.txt", "--parameters", tmp_path / "parameters.txt"]
    flags = [*CHANGE_FLAGS, "--stable", "C", "--paper", "--min-support", 3, "--min-confidence", "1%"]
    expected = run("arogs", write_csv(tmp_path / "t.csv", ROWS), *flags).records
    assert expected
    assert run("arogs", *files, tmp_path / "data.txt").records == expected


@given(st.lists(st.lists(st.text("aD1 .%,-e\0", max_size=3), max_size=3), min_size=3, max_size=5))
def test_any_parameters_file_gives_options_or_our_message(tmp_path_factory, lines):
    path = tmp_path_factory.getbasetemp() / "parameters.txt"
    path.write_text("\n".join("\t".join(line) for line in lines))
    try:
        options = ActionOptions.from_keywords({"parameters": path}).rules
    except UserError as error:
        assert "parameters.txt" in str(error)
    else:
        assert Fraction(0) <= options.min_confidence <= 1
