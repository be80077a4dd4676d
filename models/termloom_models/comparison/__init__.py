"""Comparing systems on the same data, in the shape of the papers' tables."""
