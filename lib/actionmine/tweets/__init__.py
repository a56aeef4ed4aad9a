"""Tweets: from API JSON to the table that is mined."""
