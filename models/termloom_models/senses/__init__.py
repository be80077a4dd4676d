"""D-LCNMT's Stage 1: choosing among a term's translations."""
