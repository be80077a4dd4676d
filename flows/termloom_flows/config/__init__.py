"""The project file: its schema, reading and writing it, and the checks before a run."""
