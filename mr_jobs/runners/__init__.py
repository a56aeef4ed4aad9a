"""The engines that run steps inline, on local cores, on Hadoop and on Spark."""
