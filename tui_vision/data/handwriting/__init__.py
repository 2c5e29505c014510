"""Making a picture of one figure look like a data set's own figures."""
