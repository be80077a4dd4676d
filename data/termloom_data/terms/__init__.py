"""Term extraction (VARCO-MT sections 3.3 and 3.4) and term matching."""
