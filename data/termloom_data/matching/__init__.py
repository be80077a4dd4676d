"""Finding terms in a sentence, and auditing a translation against them."""
