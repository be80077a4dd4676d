"""Czech endings."""

from termloom_data.morphology.plain import Morphology

CZECH = Morphology("cs", endings="a á e é ě i í o u y ý ou em ů ého ých ým", dotted_ordinals=True)
