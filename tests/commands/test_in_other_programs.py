import multiprocessing

import polars as pl
import pytest

import actionmine

TABLE = pl.DataFrame({"x": ["a", "b"] * 200, "y": ["no", "yes"] * 200})
OPTIONS = {"decision": "y", "source": "no", "target": "yes", "flexible": "x"}


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_worker_fails_at_once_and_names_the_cure(tmp_path):
    rules = actionmine.mine(TABLE, paper=True, **OPTIONS)
    rules.save(tmp_path / "rules")
    model = actionmine.train(TABLE, text_column="y", label_column="x")
    calls = [
        (actionmine.mine, [TABLE], OPTIONS),
        (actionmine.load_rules, [tmp_path / "rules"], {}),
        (rules.to_pandas, [], {}),
        (list, [rules], {}),
        (model.predict, [["yes"]], {}),
    ]
    with multiprocessing.get_context("fork").Pool(1) as pool:
        for call in calls:
            with pytest.raises(actionmine.UserError, match=r'get_context\("spawn"\)'):
                pool.apply_async(*call).get(30)
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert list(pool.apply_async(actionmine.mine, [TABLE], OPTIONS | {"paper": True}).get(120)) == list(
            rules
        )


@pytest.mark.parametrize("level", ["1e-10", 1e-30])
def test_a_level_of_significance_may_be_tiny(level):
    rules = actionmine.mine(TABLE, significance=level, paper=True, **OPTIONS)
    assert (len(rules), rules.settings["significance"]) == (1, float(level))
    assert not actionmine.mine(TABLE[:20], significance=level, paper=True, **OPTIONS)
