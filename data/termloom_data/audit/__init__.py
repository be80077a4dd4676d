"""The one audit. `check` reports its findings, `fix` repairs them, and `translate` retries on them."""
