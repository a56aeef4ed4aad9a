"""Topics: the things and events that texts speak of as troubles."""
