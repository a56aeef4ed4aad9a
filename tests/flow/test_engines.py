import os
import signal
import subprocess
import sys
import time
from collections import Counter

import pytest

from actionmine import UserError
from actionmine.flow import ROWS, TALLY, Engine, Step, part_key
from actionmine.flow.engine import Progress
from mr_jobs.runners.one_machine import InlineEngine


class AddByRemainder(Step):
    name = "add"

    def map(self, records):
        for _, number in records:
            if number < 0:
                raise UserError(f"{number} is negative")
            yield TALLY, Counter(numbers=1)
            yield part_key("sum", number % 3), number

    def reduce(self, key, values):
        yield key, sum(values)


@pytest.fixture(params=[Engine, InlineEngine])
def add(request, tmp_path):
    awkward = tmp_path / "a [b], c"
    awkward.mkdir()
    with request.param(3, Progress(), str(awkward)) as engine:
        yield lambda numbers: engine.run(
            AddByRemainder(), engine.put((part_key(ROWS, at), number) for at, number in enumerate(numbers))
        )
    assert not list(awkward.iterdir())


def test_values_come_in_key_order_with_a_tally(add):
    output = add(range(10))
    assert (list(output.values("sum")), output.tally()) == ([18, 12, 15], {"numbers": 10})


def test_empty_input(add):
    assert list(add([]).values("sum")) == []


def test_the_first_error_in_input_order_wins(add):
    with pytest.raises(UserError, match="-5 is"):
        add([1, 2, -5, -1, 3, -2])


_ENDLESS_SEARCH = """
import numpy, polars, actionmine
cells = numpy.random.default_rng(0).integers(2, size=(3000, 60))
actionmine.lers(polars.DataFrame(cells[:, :8]), decision="column_0", paper=True)
print(flush=True)
actionmine.lers(polars.DataFrame(cells), decision="column_0", paper=True, min_support=20, max_length=6)
"""


def test_ctrl_c_ends_a_search_in_python():
    line = [sys.executable, "-c", _ENDLESS_SEARCH]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        try:
            child.stdout.readline()
            time.sleep(1)
            os.kill(child.pid, signal.SIGINT)
            assert b"KeyboardInterrupt" in child.communicate(timeout=30)[1]
        finally:
            child.kill()


def test_spent_values_leave_the_disk(tmp_path):
    with InlineEngine(3, Progress(), str(tmp_path)) as engine:
        numbers = engine.put((part_key(ROWS, at), at) for at in range(30))
        sums = engine.run(AddByRemainder(), numbers)
        assert len(list(engine.spool.folder.iterdir())) == len(sums.records("sum", "report"))
        del sums
        assert len(list(engine.spool.folder.iterdir())) == len(engine.history[0].reported.reports())
        assert engine.history[0].reported.tally() == {"numbers": 30}
