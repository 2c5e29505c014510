"""The Layers view: how far each layer of a network changes, and what one of them holds."""
