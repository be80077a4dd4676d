"""i18next, which nests other strings with `$t(key)`, and needs a key for each of CLDR's categories."""

from termloom_data.text.dialects.dialect import Forms, ProgramDialect
from termloom_data.text.plurals import CATEGORIES, plural_counts, plural_rule

_MILLION = 1_000_000


class I18nextDialect(ProgramDialect):
    syntax = r"\$t\((?:[^()]|\([^()]*+\)){1,500}+\)"

    def forms(self, language: str, ordinal: bool = False) -> Forms:
        """The Romance `many` too, since a missing key doesn't fall back on `other`."""
        counts = {plural_rule(language, ordinal)(_MILLION): [_MILLION], **plural_counts(language, ordinal)}
        return {category: counts[category] for category in CATEGORIES if category in counts}
