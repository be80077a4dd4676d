"""What Termloom knows of each language's words."""
