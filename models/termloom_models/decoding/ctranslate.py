"""Free beam search and scoring on CTranslate2, which is several times as fast as torch on a CPU."""

import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import torch

from termloom_data.encoders.batches import token_batches
from termloom_data.encoders.hardware import engine_precision
from termloom_data.errors import InputError
from termloom_data.files import write_lines
from termloom_data.text.languages import Languages
from termloom_models.decoding.constraints import SearchConstraints
from termloom_models.decoding.conversion import convert
from termloom_models.decoding.shortlist import shortlist
from termloom_models.networks.network import Network
from termloom_models.networks.pretrained import Pretrained
from termloom_models.vocab.pretrained import PretrainedVocabulary
from termloom_models.vocab.vocabulary import Vocabulary

_BATCH_TOKENS = {"cpu": 8192, "cuda": 65536}
"""Of the sources, times the beam."""


Hypotheses = list[list[int]]
"""One source's translations, the best first."""


def _names(ids: Iterable[int]) -> list[str]:
    return list(map(str, ids))


class Engine:
    """A copy of a network's weights as they are now: in int8 on a CPU, and in bf16 on a GPU that has it."""

    def __init__(self, network: Network, vocabulary: Vocabulary, languages: Languages) -> None:
        import ctranslate2

        self._device = network.device.type
        self._lead = network.first[1:] if isinstance(network, Pretrained) else []
        # Each thread takes batches of its own, which beats sharing out every product.
        threads = torch.get_num_threads()
        self._workers = threads if self._device == "cpu" else 1
        self.precision = engine_precision(network.device)
        with tempfile.TemporaryDirectory(prefix="termloom-") as folder:
            try:
                convert(network, vocabulary.end, folder)
            except (KeyError, ValueError, AttributeError) as error:
                raise InputError(
                    f"CTranslate2 can't run this model ({error!r}). Use --engine torch, or set `evaluate.engine`."
                ) from None
            lines = []
            if self.precision == "int8" and isinstance(vocabulary, PretrainedVocabulary):
                lines = list(shortlist(vocabulary, languages))
            if lines:
                write_lines(Path(folder) / "vmap.txt", lines)
            self._shortlisted = bool(lines)
            self._translator = ctranslate2.Translator(
                folder, self._device, compute_type=self.precision, inter_threads=self._workers, intra_threads=1
            )
        torch.set_num_threads(threads)  # The two share OpenMP, which CTranslate2 has just set to one thread.
        self._banned = [[str(id_)] for id_ in vocabulary.unspeakable if id_ not in self._lead]

    def search(
        self,
        sources: Sequence[Sequence[int]],
        goals: Sequence[SearchConstraints],
        beam: int,
        advance: Callable[[int], None],
    ) -> list[Hypotheses]:
        """Of a goal it keeps to the prefix and the length."""
        lengths = list(map(len, sources))
        budget = min(_BATCH_TOKENS[self._device] // beam, sum(lengths) // self._workers + max(lengths, default=0))
        jobs = []
        for batch in reversed(token_batches(lengths, budget)):
            prefixes = [_names((*self._lead, *goals[at].prefix)) for at in batch]
            longest = max(len(goals[at].prefix) + goals[at].max_length for at in batch)
            results = self._translator.translate_batch(
                [_names(sources[at]) for at in batch],
                prefixes if any(prefixes) else None,
                asynchronous=True,
                beam_size=beam,
                num_hypotheses=beam,
                use_vmap=self._shortlisted,
                suppress_sequences=self._banned,
                max_input_length=0,
                max_decoding_length=len(self._lead) + longest,
                min_decoding_length=min(map(len, prefixes)) + 1,
            )
            jobs.append(list(zip(batch, map(len, prefixes), results, strict=True)))
        found: list[Hypotheses] = [[] for _ in sources]
        for job in jobs:
            for at, forced, waiting in job:
                for tokens in waiting.result().hypotheses:
                    ids = [id_ for id_ in map(int, tokens[forced:]) if id_ not in self._lead]
                    found[at].append(ids[: goals[at].max_length])
            advance(len(job))
        return found

    def likelihoods(self, sources: Sequence[Sequence[int]], targets: Sequence[Sequence[int]]) -> list[list[float]]:
        """The log-probability of each token of each target, and then of the end mark."""
        if not sources:
            return []
        results = self._translator.score_batch(
            list(map(_names, sources)),
            [_names((*self._lead, *target)) for target in targets],
            max_batch_size=_BATCH_TOKENS[self._device] // 8,
            batch_type="tokens",
            max_input_length=0,
        )
        return [own.log_probs[len(self._lead) :] for own in results]
