"""Mining a glossary from aligned pairs: candidates, their projection across links, senses and ranking."""
