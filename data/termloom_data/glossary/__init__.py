"""A glossary's entries, the user's verdicts on them, and the changes between two glossaries."""
