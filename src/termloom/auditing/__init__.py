"""Checking, fixing and scoring anyone's translations."""
