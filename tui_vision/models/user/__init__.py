"""Users' own models, and how each is fed."""
