"""One module per command, with its options and its function of the Python API."""
