"""Run a benchmark as a module, from the repository's root: `python -m benchmarks.corpus.reading --help`."""
