PYTHON := .venv/bin/python
SYSTEM_PYTHON ?= python3
EXTRAS ?= dev

.PHONY: setup demo test lint bench

setup: .venv/installed-$(EXTRAS)

# The two commands compile the search kernels, so that no command has to.
.venv/installed-$(EXTRAS): setup.cfg
	test -x $(PYTHON) || $(SYSTEM_PYTHON) -m venv .venv
	$(PYTHON) -m pip install --quiet --editable '.[$(EXTRAS)]'
	$(PYTHON) -m compileall -q lib mr_jobs
	$(PYTHON) -m mr_jobs.arogs --quiet --paper inputs/tweets.jsonl > /dev/null
	$(PYTHON) -m mr_jobs.lers --quiet inputs/tweets.jsonl > /dev/null
	touch $@

demo: setup
	$(PYTHON) -m mr_jobs.arogs inputs/tweets.jsonl --top 15 --format text

test: setup
	$(PYTHON) -m pytest --numprocesses auto --quiet

lint: setup
	$(PYTHON) -m ruff check .
	$(PYTHON) -m ruff format --check .
	$(PYTHON) -m mypy
	.venv/bin/lint-imports --no-cache

bench: setup
	$(PYTHON) -m bench $(BENCH)

include hadoop/cluster.mk
