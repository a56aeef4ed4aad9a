"""Mined rules: how they are held, written and stored."""
