"""Bilingual documents: XLIFF files and gettext catalogs."""
