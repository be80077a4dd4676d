"""Similarity and alignment from one forward pass, for when one encoder does both."""

from dataclasses import dataclass
from typing import ClassVar

import polars as pl

from termloom_data.alignment.aligner import Aligner, links_column, word_pairs
from termloom_data.filters.similarity import SimilarityScorer, similarity_columns
from termloom_data.stage import stage_key


@dataclass(frozen=True)
class OnePass:
    """The stage that adds the columns of both the similarity stage and the alignment stage.

    The sentence vector is of the aligner's words, and not of the raw text.
    """

    scorer: SimilarityScorer
    aligner: Aligner
    name: ClassVar[str] = "similarity"
    version: ClassVar[int] = 1
    needs: ClassVar[tuple[str, ...]] = Aligner.needs

    def identity(self) -> dict[str, object]:
        return {"both": [stage_key(self.scorer), stage_key(self.aligner)]}

    def __call__(self, pairs: pl.DataFrame) -> pl.DataFrame:
        from termloom_data.alignment.links import encoded_chunks, link_encoded
        from termloom_data.encoders.sentences import sentence_encoder

        model, aligner = sentence_encoder(self.scorer.model), self.aligner
        scores, links = [similarity_columns([])], []
        # Of the layers that are encoded, the aligner reads the first and the sentence encoder the rest.
        for chunk in encoded_chunks(model.encoder, word_pairs(pairs), (aligner.layer, *model.layers)):
            sentences = [[model.pool(side.first_window[1:]) for side in pair] for pair in chunk]
            scores.append(similarity_columns(sentences))
            one_layer = [[side._replace(states=side.states[:1]) for side in pair] for pair in chunk]
            links += link_encoded(model.encoder, one_layer, aligner.method, aligner.floor)
        return pl.concat(scores).with_columns(links_column(links))
