import shutil

import pytest

import actionmine


@pytest.mark.parametrize(
    ("function", "option"),
    [
        ("train", "model"),
        ("evaluate", "report"),
        ("caaria", "report"),
        ("cluster", "report"),
        ("mine", "save"),
    ],
)
def test_no_function_writes_over_its_input(tmp_path, function, option):
    path = shutil.copy("inputs/labelled.csv", tmp_path / "texts.csv")
    before = path.read_bytes()
    with pytest.raises(actionmine.UserError, match="this is an input"):
        getattr(actionmine, function)(path, text_column="text", **{option: path})
    assert path.read_bytes() == before
