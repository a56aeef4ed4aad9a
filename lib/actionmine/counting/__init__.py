"""Counts for sets of terms, on a table in memory or on its partitions."""
