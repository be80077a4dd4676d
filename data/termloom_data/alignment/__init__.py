"""Word alignment (VARCO-MT section 3.2)."""
