"""Dutch endings, articles and verb particles."""

from termloom_data.morphology.compounding import Compounding

DUTCH = Compounding(
    "nl",
    endings="e en s t de te",
    plurals="s en",
    determiners=["de het", "deze dit"],
    particles="aan af bij door in mee na om op over terug toe uit vast voor weg",
)
