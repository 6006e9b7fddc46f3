"""The map as one web page, which works offline."""
