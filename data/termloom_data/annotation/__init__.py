"""Tokens, tags and entities from spaCy."""
