"""Finding, loading and batching for pretrained models."""
