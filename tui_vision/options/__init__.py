"""The options that the app, lessons and the text commands share: which data, which models, and which images."""
