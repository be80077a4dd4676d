"""Deciding which of a language's strings have moved, which are reworded, and which must leave."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from rapidfuzz import fuzz, process

from termloom.syncing.results import StringChange, StringState, SyncedString
from termloom_data.formats.corpora.lock import LockLine
from termloom_data.formats.corpora.tracking import Survey, Tracked

_REWORDED_RATIO = 60
"""A new string that is at least so like one that is gone, out of 100, is taken for its rewording."""
_FEW, _FEW_OF_ALL = 9, 2
"""Losing so many of people's translations is everyday work. The second counts for a file that has nothing left."""
_SET_ASIDE = "it stood between paragraphs whose source has changed, and is kept in the lock"


def state_of(string: Tracked) -> StringState:
    if not string.wording:
        return "removed"
    if not string.is_translated:
        return "untranslated"
    return "stale" if string.is_stale else "unreviewed" if string.is_draft else "approved"


@dataclass(eq=False)
class FilePlan:
    """What is to become of the strings of one translated file."""

    survey: Survey
    write_flagged: bool
    outdated: set[tuple[str, str]] = field(default_factory=set)
    """The identities of the machine's translations that a change of the glossary affects."""
    donors: dict[Tracked, tuple[Tracked, Survey]] = field(default_factory=dict)
    """For a string that has moved, what it was and where."""
    carried: set[tuple[str, str]] = field(default_factory=set)
    """The identities of the translations that move to another string."""
    previous: dict[Tracked, Tracked] = field(default_factory=dict)
    """For a reworded string, what it was."""
    withheld: dict[str, tuple[Sequence[str], dict[str, Any]]] = field(default_factory=dict)
    """By key, each draft that is not written since it has a finding, with the doubts about it."""

    def __post_init__(self) -> None:
        self.latest: Survey | None = self.survey
        """The survey of the file as it is now. There is none once it is deleted."""

    def is_displaced(self, string: Tracked) -> bool:
        """Return whether what the file has for a string, if anything, is not to stay."""
        is_outdated = string.line.state == "machine" and string.identity in self.outdated
        return not string.wording or not string.is_translated or string.is_reworded or is_outdated

    @property
    def has_work(self) -> bool:
        """Whether the file must change, or has something that the memory or the model may now give."""
        strings = self.survey.strings
        has_blanks = self.survey.is_bilingual and any(unit.blank() for string in strings for unit in string.target)
        return has_blanks or self.survey.is_rearranged or any(map(self.is_displaced, strings))

    def retirements(self, survey: Survey) -> list[LockLine]:
        """Return the lines that keep all that people have written, and that is about to leave the file."""
        leaving = (string for string in survey.strings if string.is_translated and self.is_displaced(string))
        return [*(string.retired() for string in leaving if string.line.state != "machine"), *survey.set_aside]

    def loss(self) -> str | None:
        """Describe the loss, if the file or its source has lost so much that a failed export is likely."""
        strings, known, source = self.survey.strings, self.survey.known, self.survey.source
        if not source or not known.path.exists():
            return None
        theirs = {line.source for lines in known.by_key.values() for line in lines if line.state == "person"}
        wanted = {string.wording for string in strings if string.wording}
        present = {string.line.source for string in strings if string.is_translated}
        lost = len(theirs & wanted - present)
        if lost > max(_FEW if present else _FEW_OF_ALL, len(theirs) / 5):
            return f"{known.path}: it lacks {lost:,} of the {len(theirs):,} translations that people wrote in it"
        moved = {string.line.source for string in strings if string.identity in self.carried}
        gone = len(theirs - moved) - len(wanted - moved)
        if gone > max(_FEW if wanted else _FEW_OF_ALL, len(theirs) / 2):
            return f"{source.file.path}: it has lost {gone:,} of the {len(theirs):,} translated strings"
        return None

    def find_rewordings(self) -> None:
        """Fill `previous`. Where the source is the key, or the key has changed too, a likeness must tell."""
        strings = [
            string for string in self.survey.strings if self.is_displaced(string) and string not in self.donors
        ]
        old = [string for string in strings if string.is_translated and string.identity not in self.carried]
        self.previous = {string: string for string in old if string.is_reworded}
        gone = {string: " ".join(string.line.source) for string in old if not string.wording}
        for new in strings:
            if new.wording and new not in self.previous and (new.is_reworded or not new.is_recorded):
                best = process.extractOne(
                    " ".join(new.wording), gone, scorer=fuzz.ratio, score_cutoff=_REWORDED_RATIO
                )
                if best:
                    self.previous[new] = best[2]
                    del gone[best[2]]

    def _change(self, string: Tracked, latest: Tracked) -> StringChange | None:
        if not string.wording:
            return "removed"
        if string in self.donors:
            return "moved"
        if string in self.previous or string.is_reworded:
            return "changed"
        if string.is_translated:
            return "redone" if self.is_displaced(string) else None
        return "new" if latest.is_translated or not string.is_recorded else None

    def _row(self, string: Tracked, latest: Tracked, change: StringChange | None) -> SyncedString:
        written = latest.texts if latest.is_translated else (), latest.line.more
        (texts, more), old = self.withheld.get(string.line.key, written), self.previous.get(string)
        has_key = not self.survey.is_bilingual or (string.source or string.target)[0].segments[0].details.key
        return SyncedString(
            string.line.file,
            latest.target[0].segments[0].line if latest.target else 1,
            string.line.key if has_key else "",
            "\n".join(string.wording or string.line.source),
            "\n".join(texts),
            state_of(latest),
            change,
            "\n".join(old.line.source) if old else "",
            "\n".join(old.texts) if old else "",
            **{name: more[name] for name in ("risk", "notes", "doubted", "repair") if name in more},
        )

    def rows(self) -> Iterator[SyncedString]:
        """Yield the strings that have changed or need a person, as they stand now."""
        reworded, now = set(self.previous.values()), self.latest.strings if self.latest else ()
        for index, string in enumerate(self.survey.strings):  # Those that are gone come last.
            if not string.wording and (string in reworded or string.identity in self.carried):
                continue
            latest = now[index] if string.wording else string
            change = self._change(string, latest)
            if change or state_of(latest) != "approved" or "notes" in latest.line.more:
                yield self._row(string, latest, change)
        for line in self.survey.set_aside if self.survey.set_aside and self.has_work else ():
            yield SyncedString(
                line.file, 1, "", "", line.more["text"][0], "removed", "removed", notes=[_SET_ASIDE]
            )


def find_moves(plans: Sequence[FilePlan]) -> None:
    """Give each string that lacks a translation one that has lost its string, and has the same source."""
    spare = defaultdict[object, list[tuple[Tracked, FilePlan]]](list)
    for plan in plans:
        for old in filter(plan.is_displaced, plan.survey.strings):
            if old.is_translated and old.identity not in plan.outdated:
                spare[plan.survey.format, old.line.source, len(old.target)].append((old, plan))
    for plan in plans if spare else ():
        for new in filter(plan.is_displaced, plan.survey.strings):
            if found := spare.get((plan.survey.format, new.wording, len(new.source))):
                old, owner = max(
                    found, key=lambda pair: (fuzz.ratio(pair[0].line.key, new.line.key), pair[1] is plan)
                )
                found.remove((old, owner))
                plan.donors[new] = old, owner.survey
                owner.carried.add(old.identity)
