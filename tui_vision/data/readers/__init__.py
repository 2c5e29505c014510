"""One reader for each format of data set, and what they share."""
