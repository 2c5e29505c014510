"""One file for each view or page. Each paints a scene onto a canvas, and holds no state."""
