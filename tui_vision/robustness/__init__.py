"""Questions that any model can be asked: how it answers in other poses, and where it breaks."""
