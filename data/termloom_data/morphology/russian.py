"""Russian endings."""

from termloom_data.morphology.plain import Morphology

RUSSIAN = Morphology("ru", endings="а е и о у ы ю я ь ая ее ие ий ое ой ом ов ую ые ый ых яя ого")
