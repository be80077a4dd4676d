"""The path from a line and its terms to a translation that keeps the terms and the placeholders.

It works on text alone. Whatever translates stands behind the interface in `backends/`.
"""
