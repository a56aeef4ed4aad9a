import pytest


@pytest.mark.cluster
@pytest.mark.parametrize("runner", ["spark", "hadoop"])
def test_rules_reports_and_advice_are_the_same_bytes(run, arogs_customers, inputs, tmp_path, runner):
    def outputs(name):
        saved, page = tmp_path / f"{name}.rules", tmp_path / f"{name}.html"
        prices = ["--meta-actions", inputs / "meta_actions.csv", "--benefit", 400, "--algorithm", "arogs"]
        mined = arogs_customers(*prices, "--save", saved, "--report", page, "-r", name)
        flags = ["--rules", saved, "--keep", "customer", "--best-first", "-r", name]
        advised = run("recommend", inputs / "customers.csv", *flags)
        assert mined.records
        assert advised.records
        return mined.out, saved.read_bytes(), page.read_bytes(), advised.out

    assert outputs(runner) == outputs("inline")
