"""The screen. Views paint a state onto a `Canvas`, and the Textual app shows the cells that changed."""
