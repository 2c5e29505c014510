"""The main screen: an image, what was done to it, what a kernel finds in it, and what the models say."""
