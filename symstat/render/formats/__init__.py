"""One writer for each format, from the worded blocks."""
