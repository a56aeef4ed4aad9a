import itertools
import shutil

import numpy as np
import polars as pl
import pytest

import actionmine

CHURN = {"decision": "churn", "source": "yes", "target": "no", "stable": "gender,senior,tenure"}


@pytest.fixture(scope="session")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("there is no chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a file, or a rule set's report, which must raise no error and ask for nothing else."""
    faults, pages, numbers = [], [], itertools.count()

    def open_report(report, width=1200, **options):
        if isinstance(report, actionmine.RuleSet):
            rules, report = report, tmp_path / f"{next(numbers)}.html"
            rules.report(report)
        page = browser.new_page(offline=True, viewport={"width": width, "height": 800}, **options)
        page.set_default_timeout(15_000)
        page.on("pageerror", faults.append)
        page.on("request", lambda asked: asked.url.startswith(("file:", "data:")) or faults.append(asked))
        page.goto(report.as_uri())
        pages.append(page)
        return page

    yield open_report
    for page in pages:
        page.close()
    assert faults == []


@pytest.fixture(scope="session")
def customers():
    """Longer contracts keep everyone; support keeps only seniors; no senior is on paper bills."""
    random, rows = np.random.default_rng(0), 12_000
    table = pl.DataFrame(
        {
            "gender": random.choice(["Female", "Male"], rows),
            "senior": random.choice([0, 1], rows, p=[0.7, 0.3]),
            "tenure": random.integers(1, 73, rows),
            "contract": random.choice(["Monthly", "One year", "Two year"], rows, p=[0.5, 0.25, 0.25]),
            "support": random.choice(["no", "yes"], rows),
            "workclass": random.choice(["Private", "Private school", "State"], rows),
            "bills": random.choice(["online", "paper"], rows),
        }
    ).with_columns(bills=pl.when(senior=1).then(pl.lit("online")).otherwise("bills"))
    risk = (
        0.08
        + 0.45 * (pl.col("contract") == "Monthly")
        + 0.3 * ((pl.col("senior") == 1) & (pl.col("support") == "no"))
        + 0.12 * (pl.col("bills") == "paper")
    )
    leaves = table.select(risk).to_series().to_numpy() > random.random(rows)
    return table.with_columns(churn=np.where(leaves, "yes", "no"))


@pytest.fixture(scope="session")
def advice(customers, tmp_path_factory):
    return actionmine.mine(customers, **CHURN, report=tmp_path_factory.mktemp("advice") / "page.html")


@pytest.fixture(scope="session")
def plan(customers, tmp_path_factory):
    return actionmine.plan(customers, **CHURN, report=tmp_path_factory.mktemp("plan") / "page.html")


@pytest.fixture(scope="session")
def paper_rules(customers, tmp_path_factory):
    steps = tmp_path_factory.mktemp("prices") / "steps.csv"
    steps.write_text(
        "step,cost,attribute,from,to\ndiscount,30,contract,*,Two year\ncall,5,support,no,yes\n"
        "letter,1,bills,paper,online\n"
    )
    thresholds = {"certainty": 0.6, "min_support": 100, "min_confidence": 0.3, "max_length": 3}
    prices = {"meta_actions": steps, "benefit": 400}
    return actionmine.mine(customers, **CHURN, paper=True, algorithm="apriori", **thresholds, **prices)
