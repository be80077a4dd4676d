"""The data process: formats, filters, annotation, alignment, terms, the glossary and the sets."""
