"""A project's builds: writing one, and making it the current one."""
