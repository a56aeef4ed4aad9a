"""What rules cost, and what they earn."""
