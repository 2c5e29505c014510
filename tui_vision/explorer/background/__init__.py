"""Slow work behind the screen: three stores, one scheduler, and one way to say "not yet"."""
