"""Spanish endings and articles."""

from termloom_data.morphology.plain import Morphology

SPANISH = Morphology(
    "es",
    endings="a o e s as os es ar er ir an en",
    determiners=["el la", "los las", "un una", "este esta", "estos estas"],
    paired_marks="!?",
    head_first=True,
)
