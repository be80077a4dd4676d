"""The network that a method needs."""

from termloom_models.methods.method import Method
from termloom_models.networks.shape import Shape
from termloom_models.networks.transformer import Transformer
from termloom_models.networks.tssnmt import Tssnmt
from termloom_models.networks.vecconst import VecConst
from termloom_models.vocab.vocabulary import Vocabulary


def build_network(
    method: Method, shape: Shape, vocabulary: Vocabulary, dropout: float = 0.0, tracks: bool = False
) -> Transformer:
    if method.network == "vecconst":
        return VecConst(shape, vocabulary, dropout, tracks)
    kind = Tssnmt if method.network == "tssnmt" else Transformer
    return kind(shape, vocabulary, method.copies, dropout, method.divided, tracks)
