"""What goes into a model that was not trained here, what comes out of it, and how each of those is settled."""
