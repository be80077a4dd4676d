"""Free beam search and scoring on CTranslate2, which is several times as fast as torch on a CPU."""

import ctypes
import logging
import tempfile
from collections.abc import Callable, Iterable, Sequence
from functools import cache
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

log = logging.getLogger("termloom")
BATCH_TOKENS = {"cpu": 8192, "cuda": 65536}
"""The size of a batch on each kind of device: its sources' tokens, times the beam."""
_CUBLAS = "libcublas.so.12"
"""CTranslate2's wheel opens this library by name at its first product on a GPU, and doesn't bring it."""

Hypotheses = list[list[int]]
"""One source's translations, the best first."""


@cache
def engine_runs_on(device: torch.device) -> bool:
    """Return whether CTranslate2 can run on the device. If it can't, warn once."""
    try:
        if device.type == "cuda":
            ctypes.CDLL(_CUBLAS)
    except OSError as error:
        log.warning(
            "Translating on the GPU with Termloom's search, as CTranslate2 needs the cuBLAS of CUDA 12 (%s). For "
            "CTranslate2, install nvidia-cublas-cu12 and put its lib folder on LD_LIBRARY_PATH. `--engine torch` "
            "or `evaluate.engine: torch` chooses our search without this warning.",
            error,
        )
        return False
    return True


def _as_tokens(ids: Iterable[int]) -> list[str]:
    return list(map(str, ids))


class Engine:
    """A copy of a network's weights as they are now: in int8 on a CPU, and in bf16 on a GPU that has it."""

    def __init__(self, network: Network, vocabulary: Vocabulary, languages: Languages) -> None:
        import ctranslate2

        self._device = network.device.type
        self._start_ids = network.first[1:] if isinstance(network, Pretrained) else []
        # Each thread takes whole batches, which beats sharing out every product.
        threads = torch.get_num_threads()
        self._workers = threads if self._device == "cpu" else 1
        precision = engine_precision(network.device)
        with tempfile.TemporaryDirectory(prefix="termloom-") as folder:
            try:
                convert(network, vocabulary.end, folder)
            except (KeyError, ValueError, AttributeError) as error:
                raise InputError(
                    f"CTranslate2 can't run this model ({error!r}). Use --engine torch, or set `evaluate.engine`."
                ) from None
            lines = []
            if precision == "int8" and isinstance(vocabulary, PretrainedVocabulary):
                lines = list(shortlist(vocabulary, languages))
            if lines:
                write_lines(Path(folder) / "vmap.txt", lines)
            self._shortlisted = bool(lines)
            self._translator = ctranslate2.Translator(
                folder, self._device, compute_type=precision, inter_threads=self._workers, intra_threads=1
            )
        torch.set_num_threads(threads)  # The two share OpenMP, which CTranslate2 has just set to one thread.
        self._banned = [[str(id_)] for id_ in vocabulary.unspeakable if id_ not in self._start_ids]

    def search(
        self,
        sources: Sequence[Sequence[int]],
        searches: Sequence[SearchConstraints],
        beam: int,
        advance: Callable[[int], None],
    ) -> list[Hypotheses]:
        """Return each source's hypotheses. Of the constraints it keeps only to the prefix and the length."""
        lengths = list(map(len, sources))
        budget = min(BATCH_TOKENS[self._device] // beam, sum(lengths) // self._workers + max(lengths, default=0))
        pending = []
        for batch in reversed(token_batches(lengths, budget)):
            prefixes = [_as_tokens((*self._start_ids, *searches[index].prefix)) for index in batch]
            longest = max(len(searches[index].prefix) + searches[index].max_length for index in batch)
            futures = self._translator.translate_batch(
                [_as_tokens(sources[index]) for index in batch],
                prefixes if any(prefixes) else None,
                asynchronous=True,
                beam_size=beam,
                num_hypotheses=beam,
                use_vmap=self._shortlisted,
                suppress_sequences=self._banned,
                max_input_length=0,
                max_decoding_length=len(self._start_ids) + longest,
                min_decoding_length=min(map(len, prefixes)) + 1,
            )
            pending.append(list(zip(batch, map(len, prefixes), futures, strict=True)))
        hypotheses: list[Hypotheses] = [[] for _ in sources]
        for searched in pending:
            for index, prefix_length, future in searched:
                for tokens in future.result().hypotheses:
                    ids = [id_ for id_ in map(int, tokens[prefix_length:]) if id_ not in self._start_ids]
                    hypotheses[index].append(ids[: searches[index].max_length])
            advance(len(searched))
        return hypotheses

    def likelihoods(self, sources: Sequence[Sequence[int]], targets: Sequence[Sequence[int]]) -> list[list[float]]:
        """Return the log-probability of each token of each target, and then of the end mark."""
        if not sources:
            return []
        results = self._translator.score_batch(
            list(map(_as_tokens, sources)),
            [_as_tokens((*self._start_ids, *target)) for target in targets],
            max_batch_size=BATCH_TOKENS[self._device] // 8,
            batch_type="tokens",
            max_input_length=0,
        )
        return [result.log_probs[len(self._start_ids) :] for result in results]
