"""Freeing the GPU's memory between stages."""

import gc
import sys


def free_gpu_memory() -> None:
    """Unload the encoders, and give back the memory that torch keeps for reuse, if this process has used a GPU.

    The next stage may run in CTranslate2, in COMET or in other processes, which can't use torch's spare memory.
    """
    torch = sys.modules.get("torch")
    if not torch or not torch.cuda.is_initialized():
        return
    from termloom_data.alignment.links import word_encoder
    from termloom_data.encoders.sentences import sentence_encoder

    word_encoder.cache_clear()
    sentence_encoder.cache_clear()
    gc.collect()  # A network's hooks and its optimiser form cycles.
    torch.cuda.empty_cache()
