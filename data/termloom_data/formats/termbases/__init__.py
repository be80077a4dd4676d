"""Glossaries and lists of terms: reading and writing them."""
