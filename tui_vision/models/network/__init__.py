"""A small neural network library in numpy. Start reading at `graph`, then `layers` and `spatial`, then `trainer`."""
