import datetime

import pandas as pd
import polars as pl
import pytest

from actionmine.flow import ROWS, Engine
from actionmine.io.intake import open_intake
from actionmine.io.options import ReadOptions

TABLE = pl.DataFrame(
    {
        "whole": [2**62 + 1, None, -7],
        "real": [1.0, 0.1, None],
        "flag": [True, None, False],
        "day": [datetime.date(2024, 2, 29), None, datetime.date(1999, 1, 1)],
        "moment": [datetime.datetime(2024, 1, 1), datetime.datetime(2024, 1, 1, 0, 0, 0, 5), None],
        "text": ["007", " NA", None],
    }
)


def restored(data, name):
    with Engine() as engine:
        intake = open_intake(data, ReadOptions(), engine)
        return intake.in_own_type(pl.concat(engine.read(intake, [name]).values(ROWS))[name].reverse())


@pytest.mark.parametrize("name", TABLE.columns)
def test_cells_get_their_types_back(name, tmp_path):
    TABLE.write_parquet(path := tmp_path / "table.parquet", row_group_size=2)
    for data in (TABLE, TABLE.to_pandas(use_pyarrow_extension_array=True), path):
        assert restored(data, name).equals(TABLE[name].reverse(), check_dtypes=True, check_names=True)


def test_what_has_no_one_type_stays_text(tmp_path):
    frame = pd.DataFrame({"mixed": [1, "a"], "cut": pd.cut([1, 5], [0, 2, 9])}, pd.Index([4, 5], name="key"))
    assert restored(frame, "key").to_list() == [5, 4]
    assert restored(frame, "mixed").to_list() == ["a", "1"]
    assert restored(frame, "cut").to_list() == ["(2, 9]", "(0, 2]"]
