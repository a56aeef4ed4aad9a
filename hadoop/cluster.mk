# Apache Hadoop on 127.0.0.1. See docs/clusters.md.
WORKERS ?= 2
CLUSTER = $(PYTHON) -m hadoop.loopback.cluster --workers $(WORKERS)

.PHONY: hadoop-up hadoop-down hadoop-demo hadoop-test

hadoop-up: setup
	@$(CLUSTER) up

hadoop-down: setup
	@$(CLUSTER) down

hadoop-demo: hadoop-up
	@$(CLUSTER) with $(PYTHON) -m mr_jobs.arogs -r hadoop inputs/tweets.jsonl

hadoop-test:
	$(MAKE) setup EXTRAS=dev,spark
	$(CLUSTER) with $(PYTHON) -m pytest -m cluster tests
