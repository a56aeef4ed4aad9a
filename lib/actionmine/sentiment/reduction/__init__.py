"""CAARIA (Bibi et al., 2019): fewer training rows, by merging similar texts of one class."""
