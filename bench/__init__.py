"""The timing comparisons: `python -m bench --help`."""
