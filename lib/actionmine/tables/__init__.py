"""From cells of text to the folded table of integer codes that the search runs on."""
