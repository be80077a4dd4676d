"""Pages in Markdown and HTML, whose paragraphs have no ids."""
