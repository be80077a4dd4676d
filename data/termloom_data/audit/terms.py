"""The findings `missing` and `forbidden`."""

from collections.abc import Iterator, Sequence

from termloom_data.audit.finding import AuditedPair, Finding, quoted
from termloom_data.matching.compliance import Compliance
from termloom_data.matching.demand import Demand


def findings_of_terms(demands: Sequence[Demand], compliance: Compliance, translation: str) -> Iterator[Finding]:
    """Yield the binding terms that are missing, and then the forbidden words. A hint is never missing."""
    met_entries = {demand.entry for demand, met in zip(demands, compliance.met, strict=True) if met}
    for demand in map(demands.__getitem__, sorted(compliance.missing(demands))):
        if demand.binding:
            source, senses = demand.term.source, demand.term.senses
            rule = "must stay as it is" if demand.verbatim else f"needs {quoted(senses, ' or ')}"
            each_time = " each time" if demand.entry in met_entries else ""
            yield Finding.of("missing", f'"{source}" {rule}{each_time}', source, senses)
    for index, (word, place) in compliance.forbidden:
        term = demands[index].term
        message, written = f'"{word}" is forbidden for "{term.source}"', translation[place.start : place.end]
        yield Finding.of("forbidden", message, term.source, filter(None, term.senses), written)


def term_findings(pair: AuditedPair) -> Iterator[Finding]:
    return findings_of_terms(pair.demands, pair.compliance, pair.target_words)
