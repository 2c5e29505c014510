"""What the views show, worked out from a state: images, maps, answers and scores."""
