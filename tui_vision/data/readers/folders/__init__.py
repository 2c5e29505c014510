"""Folders and zip files: listing them, finding their parts and classes, and reading their pictures."""
