"""The constraints on one sentence's search."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from termloom_models.decoding.vdba import Progress, RequiredPhrases, SubwordIds
from termloom_models.methods.grammar import Grammar, Options


@dataclass
class SearchConstraints:
    """What one sentence's search must keep to, and the translations that it has finished."""

    prefix: Sequence[int]
    """The tokens that are forced before the translation. They count toward neither the score nor the length."""
    max_length: int
    """The most tokens after the prefix, but for the end mark and what the grammar and the phrases still need."""
    finished: list[tuple[float, list[int]]] = field(default_factory=list)
    grammar: Grammar | None = None
    required: RequiredPhrases | None = None
    banned: Sequence[SubwordIds] = ()
    in_place: bool = False
    """Whether a required phrase must not be added to a translation that the network holds to be over."""

    def options(self, written: Sequence[int], progress: Progress | None, end: int) -> Options:
        """Return what may follow the tokens after the prefix."""
        completing = {
            phrase[-1] for phrase in self.banned if phrase[:-1] == tuple(written[len(written) - len(phrase) + 1 :])
        }
        if completing and self.required and progress:
            completing -= self.required.advancing(progress)  # A required phrase may start with a banned one.
        return self._options_before_bans(written, progress, end)._replace(banned=sorted(completing))

    def _options_before_bans(self, written: Sequence[int], progress: Progress | None, end: int) -> Options:
        # A sentence is never translated as nothing.
        options = self.grammar.options(written) if self.grammar else Options([end] if written else [], text=True)
        out_of_room = len(written) >= self.max_length
        if self.required and progress and options.text and self.required.after(progress, end).unmet:
            if out_of_room:
                return Options(sorted(self.required.advancing(progress)))
            return options._replace(tags=[tag for tag in options.tags if tag != end])
        return Options(options.tags) if out_of_room and options.tags else options
