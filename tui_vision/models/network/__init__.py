"""A small neural network library in numpy. Start reading at `layers`, then `graph`, then `trainer`."""
