"""Similarity and alignment from one forward pass, for when one encoder does both."""

from dataclasses import dataclass
from typing import ClassVar

import polars as pl

from termloom_data.alignment.aligner import Aligner, links_column, word_pairs
from termloom_data.filters.similarity import SimilarityScorer, both_sides, similarity_columns
from termloom_data.stage import stage_key


@dataclass(frozen=True)
class OnePass:
    """The stage that adds the columns of both the similarity stage and the alignment stage.

    Its results are those of the two stages. A text nearly always has the same subwords as its words have. Where
    it doesn't, as for `don't` and `do n't`, the words are encoded too, up to the aligner's layer.
    """

    scorer: SimilarityScorer
    aligner: Aligner
    name: ClassVar[str] = "similarity"
    version: ClassVar[int] = 1
    needs: ClassVar[tuple[str, ...]] = (*SimilarityScorer.needs, *Aligner.needs)

    def identity(self) -> dict[str, object]:
        return {"both": [stage_key(self.scorer), stage_key(self.aligner)]}

    def __call__(self, pairs: pl.DataFrame) -> pl.DataFrame:
        from termloom_data.alignment.links import link_encoded
        from termloom_data.encoders.sentences import sentence_encoder
        from termloom_data.encoders.words import encode_words

        model, aligner, words = sentence_encoder(self.scorer.model), self.aligner, word_pairs(pairs)
        encoder, scores, links, read = model.encoder, [similarity_columns([])], [], aligner.layers()
        for chunk in encoder.chunks(len(source) + len(target) for source, target in words):
            rows = model.rows(both_sides(pairs[chunk]))
            # Of the layers that are encoded, the aligner reads the first and the sentence encoder the last two.
            states = encoder.states(rows, (*read, *model.layers), model.first_token, rows[::2])
            scores.append(similarity_columns([model.pool(states[row][-2:]) for row in rows]))
            known = {row: layers[:-2] for row, layers in states.items()}
            sides = encode_words(encoder, [side for pair in words[chunk] for side in pair], read, known, True)
            links += link_encoded(
                encoder, list(zip(sides[::2], sides[1::2], strict=True)), aligner.method, aligner.floor
            )
        return pl.concat(scores).with_columns(links_column(links))
