"""The networks: our Transformer, and pretrained ones behind the same interface."""
