"""The systems of a comparison. A name such as `stage1+vecconst+vdba` gives the chooser, method and options."""

from typing import NamedTuple, Self

from termloom_models.methods import METHODS

CHOOSERS = ("random", "most_frequent", "stage1_paper", "stage1")
OPTIONS = ("no_integrity", "no_gating", "vdba", "raw")
_STAGE2 = ("vecconst", "vecconst+vdba", "template")
PAPER_SYSTEMS = (
    *("baseline", "baseline+raw", "baseline+vdba", "copy", "forcegen", "tssnmt"),
    *("vecconst+no_integrity+no_gating", "vecconst+no_integrity", "vecconst+no_gating", *_STAGE2),
    *("ambiguous_vecconst", "code_switch", "termmind"),
    *(f"{chooser}+{method}" for chooser in ("random", "most_frequent", "stage1") for method in _STAGE2),
    "stage1_paper+template",
)


class System(NamedTuple):
    method: str
    chooser: str | None = None
    options: tuple[str, ...] = ()

    @classmethod
    def parse(cls, name: str) -> Self:
        parts = [part.strip() for part in name.split("+")]
        chooser = parts.pop(0) if parts[0] in CHOOSERS and parts[1:] else None
        method, *options = parts
        if method not in METHODS:
            raise ValueError(
                f"{name!r} has no method. Write one of {', '.join(METHODS)}. "
                f"A chooser may stand before it, as in stage1+template: {', '.join(CHOOSERS)}"
            )
        if unknown := [option for option in options if option not in OPTIONS]:
            raise ValueError(f"{name!r} has the option {unknown[0]!r}. Use {', '.join(OPTIONS)}")
        system = cls(method, chooser, tuple(option for option in OPTIONS if option in options))
        if problem := system._problem():
            raise ValueError(f"{name!r} can't be run: {problem}")
        return system

    def _problem(self) -> str | None:
        method = METHODS[self.method]
        if method.takes_senses and (self.chooser or "vdba" in self.options):
            return f"{self.method} chooses the sense itself. Name it alone"
        if self.chooser and not method.uses_terms and "vdba" not in self.options:
            return "the baseline ignores terms. Add +vdba"
        if method.network != "vecconst" and {"no_integrity", "no_gating"} & {*self.options}:
            return "no_integrity and no_gating are options of vecconst. Leave them out"
        if "raw" in self.options and method.uses_terms:
            return "unfiltered pairs have no terms to train on. Use baseline+raw"
        return None

    @property
    def name(self) -> str:
        return "+".join(filter(None, (self.chooser, self.method, *self.options)))

    @property
    def chooses(self) -> bool:
        """Whether the system is given every sense of a term, and has to find the right one."""
        return bool(self.chooser) or METHODS[self.method].takes_senses

    @property
    def in_modes(self) -> bool:
        """Whether the system is also tested in VARCO-MT's modes."""
        return not self.chooses and self.options in ((), ("raw",))
