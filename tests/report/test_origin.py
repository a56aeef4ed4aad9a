import shlex
from types import SimpleNamespace

import polars as pl
import pytest

from actionmine.io.origin import Origin, file_name
from actionmine.report.words import in_words
from mr_jobs.arguments import given_options


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("/home/ada/secret project/a.csv", "a.csv"),
        ("~/exports/", "exports"),
        ("data/*.jsonl", "*.jsonl"),
        ("file:///srv/a#1.csv", "a#1.csv"),
        ("hdfs://namenode:8020/user/ada/tweets/", "tweets"),
        ("s3a://KEY:SE/CRET@bucket/a.csv", "a.csv"),
        ("s3a://KEY:SE/CRET@bucket", "URL"),
        ("s3a://KEY:S/E?CRET@bucket/a.csv", "URL"),
        ("abfs://store/a.csv?sig=SE/CRET#part", "a.csv"),
        ("webhdfs://host/a.csv;token=SECRET", "a.csv"),
    ],
)
def test_a_name_keeps_no_folder_host_or_secret(name, shown):
    assert file_name(name) == shown


@pytest.mark.parametrize(
    ("command", "flags"),
    [
        (
            "arogs",
            """--decision 'a b' --from x,y --stable '"c,d",e' --cuts age=-1.5,30,day=2024-01-31
            --where 'f=1,2' --where f=3 --min-support 0.5% --from-support 7 --certainty 80% --significance off
            --max-length none --missing=-,? --delimiter tab --no-keep-duplicates --prune --costs costs.csv
            --benefit 12.5 --algorithm apriori --move p=-1,q=up""",
        ),
        ("plan", "--decision y --to '(5, inf]' --actions 3 --benefit worth --costs c.csv --missing ''"),
        ("evaluate", "--top 10,all --classifier nb,svm --ngrams 1,2 --remove none --test t.csv --stem"),
    ],
)
def test_the_command_on_the_page_asks_for_the_same_run(make_job, command, flags):
    def options(*arguments):
        job = make_job(command, *arguments)
        return job.options.args, job.make_options(given_options(job.options, job.OPTIONS))

    inputs, given = options("b.csv", "a b.csv", *shlex.split(flags))
    line = shlex.split(Origin.of(SimpleNamespace(inputs=inputs), given).command(command))
    assert line[:2] == ["actionmine", command]
    assert options(*line[2:]) == (sorted(inputs), given)


def test_many_inputs_are_counted():
    assert Origin(tuple("abcdef"), (("--where", "x=1"),)).subject == "a, b, c and 3 more files, where x=1"
    assert [Origin(names).subject for names in ((), ("-",))] == ["a frame", "standard input"]


def test_intervals_in_words():
    words = {
        "(57, inf]": "over 57",
        "(-inf, -0.5]": "up to -0.5",
        "age: (25,35] → [35, inf)": "age: over 25 up to 35 → 35 or more",
        "(2024-01-31, inf]": "after 2024-01-31",
        "(a, b]": "(a, b]",
        "(1, 2)": "(1, 2)",
    }
    assert in_words(pl.Series(list(words))).to_list() == list(words.values())
