"""Glossaries and lists of terms, read from any format."""
