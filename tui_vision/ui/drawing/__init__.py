"""A grid of cells, and the text, pictures and charts that are drawn on it."""
