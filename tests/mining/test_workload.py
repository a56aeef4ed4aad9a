import json

import pytest

import actionmine
from actionmine.mining import classical, lers, workload
from tests.mining.test_raising import planted


def coin(codes):
    return 0.5


@pytest.fixture
def no_search(monkeypatch):
    monkeypatch.delattr(classical, "FindMarkedSets")


def test_too_many_sets_are_refused_before_the_search(no_search):
    with pytest.raises(actionmine.UserError, match=r"would find about [\d,]+ marked sets.*--max-length 3"):
        actionmine.lers(planted(0, 2000, 70, 5, coin), decision="y", paper=True)


def test_too_long_a_search_is_refused_before_it_starts(no_search):
    with pytest.raises(actionmine.UserError, match=r"would take about [\d,.]+ hours.*--max-length [45]"):
        options = {"certainty": 0.9, "min_support": "10%", "max_length": 7}
        actionmine.lers(planted(0, 5000, 300, 0, coin), decision="y", **options)


@pytest.mark.parametrize("options", [{"paper": True}, {"certainty": 0.7}])
def test_the_forecast_is_near_the_true_number_of_sets(monkeypatch, options):
    frame = planted(0, 1000, 14, 4, coin)
    true = len(actionmine.lers(frame, decision="y", target="yes", **options))
    monkeypatch.setattr(workload, "_SHORT_SECONDS", 0)
    monkeypatch.setattr(lers, "MOST_SETS", true // 10)
    with pytest.raises(actionmine.UserError, match="would find about") as refusal:
        actionmine.lers(frame, decision="y", target="yes", **options)
    assert true / 2 < int(str(refusal.value).split()[5].replace(",", "")) < true * 2


def test_a_long_search_goes_in_many_tasks_to_the_same_result(run, monkeypatch, tmp_path):
    planted(0, 500, 8, 3, coin).write_csv(tmp_path / "t.csv")
    line = ["lers", tmp_path / "t.csv", "--decision=y", "--paper", "--timings", tmp_path / "timings"]
    expected = run(*line).records
    monkeypatch.setattr(classical, "foretold_seconds", lambda *_: 60)
    assert run(*line).records == expected != []
    tasks = json.loads((tmp_path / "timings").read_text())[-1]["tasks"]
    assert sum(task["phase"] == "map" for task in tasks) == 13
