"""Models before training."""

from pathlib import Path

import torch

from termloom_data.encoders.hardware import best_device
from termloom_data.encoders.hub import loading
from termloom_data.formats.sets import read_set
from termloom_data.languages import Languages
from termloom_models.foundation import Foundation
from termloom_models.methods import METHODS
from termloom_models.model import Card, Model
from termloom_models.networks.pretrained import Pretrained
from termloom_models.networks.transformer import Transformer
from termloom_models.pretrained_vocabulary import PretrainedVocabulary
from termloom_models.settings import TrainSettings
from termloom_models.subwords import Subwords


def from_nothing(method: str, subwords: Subwords, settings: TrainSettings) -> Model:
    torch.manual_seed(settings.seed)
    network = Transformer(settings.shape, subwords, METHODS[method].copies, settings.dropout)
    card = Card(
        method=method, languages=subwords.languages, shape=settings.shape, segment_chinese=subwords.segment
    )
    return Model(card, network.to(best_device()), subwords)


def from_pretrained(
    method: str, base: Foundation, sets: Path, languages: Languages, settings: TrainSettings
) -> Model:
    torch.manual_seed(settings.seed)
    texts = (text for example in read_set(sets, "train", 1) for text in (example.source, example.target))
    with loading(base.folder):
        vocabulary = PretrainedVocabulary.covering(base.folder.path, base.prompt, texts)
        network = Pretrained(base.folder.path, vocabulary, settings.dropout)
    network.grow(vocabulary)
    card = Card(method=method, languages=languages, prompt=base.prompt, added_characters=vocabulary.added)
    return Model(card, network.to(best_device()), vocabulary)
