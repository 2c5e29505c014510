"""The pages that show where each model breaks."""
