"""Starting and running a project, and using its builds."""
