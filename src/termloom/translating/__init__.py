"""Translating lines and files."""
