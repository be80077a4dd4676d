"""Italian endings and articles."""

from termloom_data.morphology.plain import Morphology

ITALIAN = Morphology(
    "it",
    endings="a o e i are ere ire",
    determiners=["il lo la", "i gli le", "un uno una", "questo questa", "del dello della"],
    head_first=True,
)
