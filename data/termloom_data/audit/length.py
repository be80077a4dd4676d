"""The finding `length`: a translation that has more characters than its file allows."""

from collections.abc import Iterator

from termloom_data.audit.finding import AuditedPair, Finding
from termloom_data.text.markup import parse_tag
from termloom_data.text.placeholders import protected_parts


def shown_length(text: str) -> int:
    """Return how many characters a text has, without its tags. A placeholder counts as it is written."""
    return len(text) - sum(len(part) for part in protected_parts(text) if parse_tag(part))


def length_findings(pair: AuditedPair) -> Iterator[Finding]:
    if (limit := pair.details.limit) is not None and (length := shown_length(pair.target)) > limit:
        message = f"it has {length:,} characters, and the limit is {limit:,}"
        yield Finding.of("length", message, expected=[str(limit)], found=str(length))
