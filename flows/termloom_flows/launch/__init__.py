"""Starting the flows: on a temporary server, on a project's server, or as deployments."""
