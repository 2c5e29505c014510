"""Every action takes the state, the lab and a word that says which way, and returns the new state."""
