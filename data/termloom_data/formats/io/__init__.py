"""From a file's bytes to its lines or its XML elements."""
