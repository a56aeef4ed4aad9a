"""Two sentiment clusters without labels, by a vote of three linkages (Bibi et al., 2020)."""
