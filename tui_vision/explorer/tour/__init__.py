"""Lessons: data files whose steps set up the real explorer, and whose numbers are computed when they are shown."""
