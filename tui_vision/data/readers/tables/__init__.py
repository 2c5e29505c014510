"""CSV files: those with one image per row, and those with one label per row."""
