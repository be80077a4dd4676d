"""The translation memory: exact and fuzzy lookup on disk, and adapting a match to a new sentence."""
