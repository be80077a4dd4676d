"""Portuguese endings and articles."""

from termloom_data.morphology.plain import Morphology

PORTUGUESE = Morphology(
    "pt",
    endings="a o e s as os es ar er ir am em",
    determiners=["o a", "os as", "um uma", "este esta", "do da", "no na"],
    head_first=True,
)
