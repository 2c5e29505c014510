"""Getting cells to a terminal, and keys back from it."""
