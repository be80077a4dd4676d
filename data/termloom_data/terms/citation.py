"""The form that a glossary cites, for a phrase that the corpus has only inflected."""

import regex

from termloom_data.terms.forms import inflection, lemma
from termloom_data.terms.frequencies import everyday

_DECLINED = regex.compile(r"(\p{Ll}.{2,})e[mnrs]?")
_FEMININE = ("e", "ung", "ion", "heit", "keit", "ei", "ät", "ur", "ik", "nz", "schaft", "nachricht")


def _without_ending(word: str, language: str) -> str | None:
    """None if the base form is more than the word cut short. Such a plural often has no singular in use."""
    start, hyphen, last = word.rpartition("-")
    base = lemma(last, language)
    if language == "en" and last.endswith("ies") and base.endswith("y"):
        return f"{start}{hyphen}{last[:-3]}y"
    return f"{start}{hyphen}{last[: len(base)]}" if last.lower().startswith(base.lower()) else None


def _german(text: str, adjective: bool) -> str | None:
    *before, head = text.split(" ")
    if head.islower() or adjective:
        found, known = _DECLINED.fullmatch(head.lower()), everyday("de")
        declined = head.endswith("e") or lemma(head.lower(), "de") != head.lower() or head.lower() not in known
        if adjective and found and declined and all(found[1] + ending in known for ending in ("", "e", "en")):
            return " ".join([*before, head[: len(found[1])]])
        return text if adjective or before else lemma(head, "de").lower()
    if not all(_DECLINED.fullmatch(word) for word in before):
        return None if inflection(text, "de") else text
    # `Speichern` is a verb made a noun, and no plural of `Speicher`.
    verb = head.endswith(("ern", "eln")) and lemma(head.lower(), "de") == head.lower()
    base = head if verb else _without_ending(head, "de")
    if base != head and (base is None or (before and not base.lower().endswith(_FEMININE))):
        return None  # The adjective's ending would depend on a gender that we don't know.
    return " ".join([*(regex.sub("e[mn]$", "e", word) for word in before), str(base)])


def cited(text: str, language: str, adjective: bool = False) -> str | None:
    """The base form. None where it would take more grammar than dropping an ending."""
    if language == "de":
        return _german(text, adjective)
    *before, head = text.split(" ")
    if language == "en":
        base = _without_ending(head, language) if head.endswith("s") and not head.endswith("ics") else head
        return base and " ".join([*before, base])
    if not inflection(text, language):
        return text
    return None if before or not head.islower() else lemma(head, language)
