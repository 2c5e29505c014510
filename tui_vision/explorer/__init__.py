"""What the explorer knows and does, with no screen: key -> action -> new `State` -> the figures that views show."""
