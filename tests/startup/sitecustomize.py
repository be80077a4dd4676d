"""Garbage collector settings for every Python process of the tests. conftest.py puts this folder on PYTHONPATH.

Prefect, torch and transformers create many objects that live as long as the process. By default the
collector walks through them many times during the imports, and again at exit.
"""

import atexit
import gc

gc.set_threshold(200_000)
atexit.register(gc.freeze)
