"""One pure function for each kind of file, from its text to what it says."""
