"""The filters of VARCO-MT section 3.1. Scoring a pair is kept apart from accepting it."""
