"""The commands on corpora and glossaries that need no project."""
