"""The papers' models: networks, methods, search, training and metrics."""
