"""French endings and articles."""

from termloom_data.morphology.plain import Morphology

FRENCH = Morphology(
    "fr",
    endings="e s es x er ez ent é ée és ées",
    determiners=["le la", "un une", "ce cet cette", "mon ma", "ton ta", "son sa"],
    spaced_marks=":!?",
    head_first=True,
)
