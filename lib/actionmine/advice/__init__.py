"""What rules cost, how they are stored, and which of them each object should get."""
