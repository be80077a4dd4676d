"""Free beam search and scoring on CTranslate2, which is several times as fast as torch on a CPU."""

import ctypes
import logging
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pathlib import Path

from termloom_data.encoders.batches import token_batches
from termloom_data.encoders.precision import requested_precision
from termloom_models.decoding.constraints import SearchConstraints
from termloom_models.vocab.vocabulary import Vocabulary

log = logging.getLogger("termloom")
POSITIONS = 4096
"""How many positions our Transformer gets when it is converted. In torch it has no limit."""
SHORTLIST = "vmap.txt"
BATCH_TOKENS = {"cpu": 8192, "cuda": 65536}
"""The size of a batch on each kind of device: its sources' tokens, times the beam."""
_CUBLAS = "libcublas.so.12"
"""CTranslate2's wheel opens this library by name at its first product on a GPU, and doesn't bring it."""

Hypotheses = list[list[int]]
"""One source's translations, the best first."""


@cache
def engine_runs_on(device: str) -> bool:
    """Return whether CTranslate2 can run on the device. If it can't, warn once."""
    try:
        if device == "cuda":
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


def engine_precision(device: str) -> str:
    """Return CTranslate2's compute type. It is int8 on any processor, unless another is asked for."""
    if device == "cpu":
        return "int8" if requested_precision() in ("auto", "int8") else "float32"
    import torch

    from termloom_data.encoders.hardware import best_dtype

    return "bfloat16" if best_dtype(torch.device(device)) == torch.bfloat16 else "float32"


def _threads() -> int:
    """Return as many threads as torch has, or would have."""
    if torch := sys.modules.get("torch"):
        return torch.get_num_threads()
    if (asked := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
        return max(int(asked), 1)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Engine:
    """A converted network: in int8 on a CPU, and in bf16 on a GPU that has it.

    `start_ids` are what its decoder reads after the start token, and before a translation.
    """

    def __init__(self, folder: Path, vocabulary: Vocabulary, device: str, start_ids: Sequence[int]) -> None:
        import ctranslate2

        self._device, self._start_ids, threads = device, start_ids, _threads()
        # Each thread takes whole batches, which beats sharing out every product.
        self._workers = threads if device == "cpu" else 1
        self._shortlisted = (folder / SHORTLIST).exists()
        self._translator = ctranslate2.Translator(
            str(folder),
            device,
            compute_type=engine_precision(device),
            inter_threads=self._workers,
            intra_threads=1,
        )
        if torch := sys.modules.get("torch"):
            torch.set_num_threads(threads)  # The two share OpenMP, which CTranslate2 has just set to one thread.
        self._banned = [[str(id_)] for id_ in vocabulary.unspeakable if id_ not in start_ids]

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
