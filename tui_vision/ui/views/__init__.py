"""One file a view. Each has a `paint(canvas, scene)`, and holds no state."""
