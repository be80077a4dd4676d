"""Parallel corpora: finding their files, and reading their pairs from any format."""
