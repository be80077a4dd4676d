"""Parallel corpora: finding their files, and reading and writing their pairs."""
