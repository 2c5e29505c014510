"""The audit: a model over a grid of poses, and a report of what was found. `tui_vision.audit` is the way in."""
