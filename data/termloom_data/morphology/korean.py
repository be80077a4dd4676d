"""Korean, which writes a particle on to its noun."""

from termloom_data.morphology.plain import Morphology
from termloom_data.text.spans import Span


class Korean(Morphology):
    def find_in_word(self, word: str, listed: str, prefixed: bool, suffixed: bool) -> Span | None:
        return (0, len(listed)) if suffixed and word.startswith(listed) else None


KOREAN = Korean("ko")
