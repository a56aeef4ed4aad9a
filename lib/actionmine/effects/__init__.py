"""What a change would do: whom it reaches, its effect with all else fixed, and whether that is chance."""
