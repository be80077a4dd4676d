"""What a reviewer can do to a term, as the verdicts that say it in the review file."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from termloom.web.core.protocol import Fields
from termloom_data.errors import InputError
from termloom_data.glossary.entries import VERBATIM, Sense
from termloom_data.glossary.reviewed import ReviewedTerm
from termloom_data.text.normalisation import tidy


def _tidied(text: str) -> str:
    if any(ord(character) < 32 for character in tidy(text)):
        raise ValueError("It has a control character. Type it again")
    return tidy(text)


TypedPhrase = Annotated[str, Field(max_length=1000), AfterValidator(_tidied)]


class Action(Fields):
    action: Literal["approve", "reject", "forbid", "correct", "do-not-translate", "reject-term"]
    source: TypedPhrase
    target: TypedPhrase = ""
    correction: TypedPhrase = ""
    revision: str | None = None
    """The state of the term that the reviewer saw."""

    def verdicts(self, term: ReviewedTerm | None) -> list[Sense]:
        """Return the verdicts, with a rejection of each earlier approval that would stand in their way."""
        senses = [*term.senses, *term.rejected] if term else []
        approved = [sense for sense in senses if sense.status == "approved"]
        # An earlier verdict is outdated only by one that spells the term as it did.
        chosen = next((sense for sense in senses if sense.target == self.target), Sense(self.source, self.target))
        if not self.source:
            raise InputError("The term is missing. Type it.")
        if self.action == "reject-term":
            return [*map(_rejection, approved), Sense(self.source, "", "rejected")]
        if self.action == VERBATIM:
            others = [sense for sense in approved if sense.target != self.source]
            return [*map(_rejection, others), Sense(self.source, self.source, kind=VERBATIM)]
        if not self.target or (self.action == "correct" and not self.correction):
            raise InputError("The translation is missing. Type it.")
        if self.action in ("reject", "forbid"):
            return [Sense(chosen.source, self.target, "rejected" if self.action == "reject" else "forbidden")]
        target = self.correction if self.action == "correct" else self.target
        replaced = [sense for sense in approved if sense.kind == VERBATIM and sense.target != target]
        replaced += [chosen] * (target != self.target and chosen.status != "forbidden" and chosen not in replaced)
        return [*map(_rejection, replaced), Sense(chosen.source, target)]


def _rejection(sense: Sense) -> Sense:
    return Sense(sense.source, sense.target, "rejected")
