"""What the attributes of XLIFF, and those of Trados, memoQ, Phrase and Wordfast, say of a segment."""

from collections.abc import Mapping

import regex

Attributes = Mapping[str, str]
_UNSTARTED = {"new", "needs-translation", "initial", "notstarted", "unspecified"}
_UNSURE = regex.compile(r"needs-(?:adaptation|l10n|review-.*)|draft|rejected.*")
_SUGGESTED = regex.compile(r"fuzzy-match|leveraged-mt|(?:mt|tm)-suggestion")
_CONFIRMED_IN_MEMOQ = regex.compile(r".*confirmed.*|proofread")
PHRASE_CODE = regex.compile(r"\{(?P<opens>[\d_^biu]{1,4})>|<(?P<closes>[\d_^biu]{1,4})\}|\{(?:\d+|j)\}")
"""Phrase writes its inline codes into the text, as in `{1>bold<1}`."""


def is_phrase(inherited: Attributes) -> bool:
    return "memsource" in inherited.get("xmlns:m", "")


def is_locked(unit: Attributes, trados: Attributes) -> bool:
    """Return whether a tool has locked a segment. `trados` has the attributes of its `sdl:seg`."""
    marks = unit.get("mq:locked"), unit.get("m:locked"), unit.get("gs4tr:locked"), trados.get("locked")
    return (
        any(mark in ("true", "locked", "yes") for mark in marks)
        or unit.get("restype") == "x-gettext-domain-header"
    )


def is_unstarted(unit: Attributes, target: Attributes, trados: Attributes) -> bool:
    """Return whether nobody has worked on a segment. `target` has the attributes of the element with its state."""
    state = trados.get("conf", "unspecified") if trados else unit.get("mq:status") or target.get("state", "")
    return state.lower() in _UNSTARTED


def is_draft(unit: Attributes, target: Attributes, trados: Attributes) -> bool:
    """Return whether a translation is unconfirmed.

    A tool's own status decides, since memoQ and Wordfast leave `state` at `needs-review-translation`.
    """
    if status := unit.get("mq:status"):
        return not _CONFIRMED_IN_MEMOQ.fullmatch(status.lower())
    if "m:confirmed" in unit:
        return unit["m:confirmed"] in ("0", "false")
    state = (trados.get("conf") or target.get("state", "")).lower()
    qualifier = target.get("state-qualifier", "").lower()
    if qualifier.startswith("rejected"):
        return True
    if not trados.get("conf") and (unit.get("approved") == "yes" or state in ("final", "signed-off")):
        return False
    return state in _UNSTARTED or bool(_UNSURE.fullmatch(state) or _SUGGESTED.fullmatch(qualifier))
