"""From texts to terms: preprocessing, counting, scores and selection."""
