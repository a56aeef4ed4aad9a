"""The commands: one mrjob module each, and what they share."""
