"""Training. One loop serves every translation network and the sense chooser."""
