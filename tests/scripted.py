"""A backend whose answer is a function of the text, for tests of all that surrounds a model."""

from termloom import Translator
from termloom_data.text.languages import Languages
from termloom_models.translation.backends import BACKENDS
from termloom_models.translation.backends.backend import Backend

_VOWELS = str.maketrans("aou", "äöü")


def umlauts(text):
    """Return a pseudo-translation. It leaves masks and numbers alone."""
    return text.translate(_VOWELS)


class Scripted(Backend):
    def __init__(self, answer, languages):
        self.answer, self.languages, self.texts = answer, languages, []

    def translate(self, requests):
        self.texts += [request.text for request in requests]
        return [[self.answer(request.text)] for request in requests]


def install(monkeypatch, answer=umlauts, src="en", tgt="de"):
    """Make the model `scripted:` answer so, and return its backend."""
    backend = Scripted(answer, Languages.of(src, tgt))
    monkeypatch.setitem(BACKENDS, "scripted:", lambda name, options: backend)
    return backend


def translator(monkeypatch, answer=umlauts, src="en", tgt="de", **options):
    install(monkeypatch, answer, src, tgt)
    return Translator("scripted:", src=src, tgt=tgt, **options)
