"""The engines for `-r hadoop` and `-r spark`, and what gets our code and data to their nodes."""
