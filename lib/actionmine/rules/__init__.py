"""Mined rules: how they are held, written, stored and applied."""
