"""The data for training and testing: the split, the three modes, and simulated constraints."""
