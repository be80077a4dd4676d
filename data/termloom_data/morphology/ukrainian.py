"""Ukrainian endings."""

from termloom_data.morphology.plain import Morphology

UKRAINIAN = Morphology("uk", endings="а е и і о у ю я ь ий ій ої ом ів их ого")
