"""Plain text: language codes, normalisation, tokens, placeholders, sentence splitting and repairs."""
