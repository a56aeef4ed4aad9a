"""Applies saved rules to new objects."""
