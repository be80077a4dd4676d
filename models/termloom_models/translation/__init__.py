"""New text with no reference: lines, their terms and their placeholders, to translations that keep all three."""
