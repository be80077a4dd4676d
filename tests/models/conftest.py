import random

import pytest

import toy
from termloom_data.formats.sets import MODES, Example, write_set
from termloom_data.languages import Languages
from termloom_data.terms.term import Term
from termloom_models.settings import SubwordSettings
from termloom_models.subwords import Subwords


@pytest.fixture(scope="session")
def subwords():
    return Subwords.learn(toy.pairs(300), Languages.of("en", "de"), SubwordSettings(size=700))


@pytest.fixture(scope="session")
def sets(tmp_path_factory):
    """Sets in which a noun's translation is drawn at random, so that only the given term can tell it."""
    folder, draw = tmp_path_factory.mktemp("sets"), random.Random(0)
    examples = []
    for number, (source, target) in enumerate(toy.pairs(500)):
        noun, chosen = source.rstrip(".").split()[4], draw.choice(list(toy.NOUNS.values()))
        examples.append(
            Example(str(number), "toy", source, target.replace(toy.NOUNS[noun], chosen), [Term(noun, chosen)])
        )
    for split, own in (("test", examples[:40]), ("dev", examples[40:70]), ("train", examples[70:])):
        for mode in MODES:
            write_set(folder, split, mode, [e._replace(terms=[]) for e in own] if mode == 1 else own)
    return folder
