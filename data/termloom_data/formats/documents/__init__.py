"""Bilingual documents, whose units have inline codes and states: XLIFF, TMX and gettext."""
