"""Similarity and alignment from one forward pass, for when one encoder does both."""

from dataclasses import dataclass
from typing import ClassVar

import polars as pl

from termloom_data.alignment.aligner import Aligner, links_column, word_pairs
from termloom_data.filters.similarity import SimilarityScorer, similarity_columns
from termloom_data.stage import stage_key


@dataclass(frozen=True)
class OnePass:
    """Adds the columns of both stages. The encoder reads the aligner's words, in the place of the raw text."""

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

        reader, aligner = sentence_encoder(self.scorer.model), self.aligner
        scores, links = [similarity_columns([])], []
        for words, encoded in encoded_chunks(reader.encoder, word_pairs(pairs), (aligner.layer, *reader.layers)):
            read = [(reader.sentence(a.opening[1:]), reader.sentence(b.opening[1:])) for a, b in encoded]
            scores.append(similarity_columns(read))
            lower = [(a._replace(states=a.states[:1]), b._replace(states=b.states[:1])) for a, b in encoded]
            links += link_encoded(reader.encoder, words, lower, aligner.method, aligner.floor)
        return pl.concat(scores).with_columns(links_column(links))
