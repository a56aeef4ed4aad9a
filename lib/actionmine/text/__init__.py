"""Tokens, sentiment, verbs and terms, each computed for a whole batch of texts at once."""
