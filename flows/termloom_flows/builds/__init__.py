"""A project's builds: writing one, publishing it, and going back to an earlier one."""
