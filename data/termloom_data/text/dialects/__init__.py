"""The dialects of messages. A format lists those that its strings may have, and the first that fits is taken."""

from collections.abc import Iterable

from termloom_data.text.dialects.dates import DatePatternDialect, StrftimeDialect
from termloom_data.text.dialects.dialect import BracesDialect, Dialect, MarkdownDialect, ProgramDialect
from termloom_data.text.dialects.extension import ExtensionDialect
from termloom_data.text.dialects.i18next import I18nextDialect
from termloom_data.text.dialects.icu_format import AngularDialect, FlutterDialect, IcuChoicesDialect, IcuDialect
from termloom_data.text.dialects.java import JavaDialect, JavaLikeDialect
from termloom_data.text.dialects.pipes import LaravelDialect, LaravelPluralDialect, PolyglotDialect, VueDialect
from termloom_data.text.dialects.printf import PrintfDialect
from termloom_data.text.dialects.qt import QtArgumentsDialect, QtDialect
from termloom_data.text.dialects.sphinx import SphinxDialect, SphinxMarkupDialect

GUESSED = Dialect()
ANGULAR = AngularDialect()
BRACES = BracesDialect()
EXTENSION = ExtensionDialect()
FLUTTER = FlutterDialect()
I18NEXT = I18nextDialect()
ICU = IcuDialect()
ICU_CHOICES = IcuChoicesDialect()
JAVA = JavaDialect()
JAVA_LIKE = JavaLikeDialect()
LARAVEL = LaravelDialect()
LARAVEL_PLURAL = LaravelPluralDialect()
MARKDOWN = MarkdownDialect()
POLYGLOT = PolyglotDialect()
PRINTF = PrintfDialect()
PROGRAM = ProgramDialect()
QT = QtDialect()
QT_ARGUMENTS = QtArgumentsDialect()
SPHINX = SphinxDialect()
SPHINX_MARKUP = SphinxMarkupDialect()
VUE = VueDialect()
_IN_ANY_FORMAT = (DatePatternDialect(), StrftimeDialect())


def dialect_of(source: str, key: str, possible: Iterable[Dialect]) -> Dialect:
    """Return the dialect of a source string. Its translations have the same."""
    return next((dialect for dialect in (*_IN_ANY_FORMAT, *possible) if dialect.fits(source, key)), PROGRAM)
