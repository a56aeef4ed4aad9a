"""LERS, and the action rules that are grabbed from its rules."""
