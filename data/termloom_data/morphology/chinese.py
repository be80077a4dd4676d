"""Function words at the ends of a Chinese term, which a tagger misses and a segmenter may glue to it."""

from functools import cache, lru_cache
from typing import Any

FUNCTION_WORDS = frozenset("的地得了着之个到中在上此该或和与及将把被为于从对是这那其所以等都也则并而就曾们来") | {
    "一个"
}


@cache
def _segmenter() -> Any:
    import jieba

    segmenter = jieba.Tokenizer()
    # Its own start-up would log, and would trust a cache file in the shared temporary folder.
    segmenter.FREQ, segmenter.total = segmenter.gen_pfdict(segmenter.get_dict_file())
    segmenter.initialized = True
    return segmenter


@lru_cache(maxsize=100_000)
def trimmed(text: str) -> str:
    """`剪贴板` for `到剪贴板`. jieba's dictionary says that the `中` of `中断` is no word of its own."""
    if len(text) < 3 or FUNCTION_WORDS.isdisjoint((text[0], text[-1])):
        return text
    words = _segmenter().lcut(text, HMM=False)
    # A lone character beside another may be half of a word that the dictionary lacks.
    if words[0] in FUNCTION_WORDS and len("".join(words[1:3]).strip()) > 1 and words[1:]:
        words = words[1:]
    if words[-1] in FUNCTION_WORDS and len("".join(words[:-1])) > 1:
        words = words[:-1]
    return "".join(words).strip()
