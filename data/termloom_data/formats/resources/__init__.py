"""Files with one language: an application's strings by key, and pages. A translation is a second such file."""
