"""Polish endings."""

from termloom_data.morphology.plain import Morphology

POLISH = Morphology("pl", endings="a ą e ę i o u y em ie ów ej ego ych ym", dotted_ordinals=True)
