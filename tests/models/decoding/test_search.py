"""Beam search, on a decoder whose probabilities are a seeded function of the source and the history."""

import random
from itertools import product

import torch
from hypothesis import given
from hypothesis import strategies as st

from termloom_models.decoding.beam_search import beam_search
from termloom_models.decoding.constraints import SearchConstraints
from termloom_models.decoding.vdba import RequiredPhrases, allocate

END, BANNED, SIZE = 0, 1, 4
SEEDS = st.lists(st.integers(0, 10_000), min_size=1, max_size=4)


def log_probs(source, history):
    draw = random.Random(f"{source} {list(history)}")
    return torch.tensor([draw.gauss(0, 1.5) for _ in range(SIZE)]).log_softmax(0)


class Scripted:
    def __init__(self, sources):
        self.rows = [(source, ()) for source in sources]

    def step(self, tokens):
        if tokens is not None:
            self.rows = [(s, (*past, token)) for (s, past), token in zip(self.rows, tokens.tolist(), strict=True)]
        return torch.stack([log_probs(*row) for row in self.rows])

    def select(self, rows, same_sources):
        chosen = [self.rows[row] for row in rows.tolist()]
        assert not same_sources or [row[0] for row in chosen] == [row[0] for row in self.rows]
        self.rows = chosen


def search(sources, beam, limit, prefix=lambda source: ()):
    searches = [SearchConstraints(prefix(source), limit) for source in sources]
    return beam_search(Scripted(sources), searches, beam, END, [BANNED], torch.device("cpu"))


@given(SEEDS)
def test_a_beam_of_one_is_greedy(sources):
    def greedy(source):
        written = []
        while len(written) < 6:
            token = max([2, 3, END] if written else [2, 3], key=log_probs(source, written).__getitem__)
            if token == END:
                break
            written.append(token)
        return written

    assert search(sources, 1, 6) == [greedy(source) for source in sources]


@given(SEEDS, st.lists(st.sampled_from([BANNED, 2]), max_size=2))
def test_a_wide_beam_finds_the_best_after_the_prefix(sources, prefix):
    def mean(source, tokens):
        whole = [*prefix, *tokens, END]
        return sum(log_probs(source, whole[:index])[whole[index]] for index in range(len(prefix), len(whole))) / (
            len(tokens) + 1
        )

    every = [list(tokens) for length in (1, 2, 3) for tokens in product([2, 3], repeat=length)]
    best = [max(every, key=lambda tokens: mean(source, tokens)) for source in sources]
    assert search(sources, 16, 3, lambda source: prefix) == best


@given(SEEDS, st.integers(1, 3))
def test_a_batch_gives_what_single_sentences_give(sources, beam):
    def prefix(source):
        return [2] * (source % 3)

    assert search(sources, beam, 5, prefix) == [search([source], beam, 5, prefix)[0] for source in sources]


def has(tokens, phrases):
    """Whether each phrase stands in a separate place."""
    if not phrases:
        return True
    first, *others = phrases
    places = (index for index in range(len(tokens)) if tokens[index : index + len(first)] == first)
    return any(has([*tokens[:index], None, *tokens[index + len(first) :]], others) for index in places)


def constrained(sources, beam, limit, phrases):
    searches = [SearchConstraints((), limit, required=RequiredPhrases(phrases(source), ())) for source in sources]
    return beam_search(Scripted(sources), searches, beam, END, [BANNED], torch.device("cpu"))


@given(SEEDS, st.integers(1, 4), st.integers(1, 6))
def test_vdba_meets_each_sentences_phrases_however_short_the_limit(sources, beam, limit):
    def phrases(source):
        draw = random.Random(source)
        return [draw.choices([2, 3], k=draw.randint(1, 3)) for _ in range(source % 4)]

    written = constrained(sources, beam, limit, phrases)
    assert all(has(tokens, phrases(source)) for tokens, source in zip(written, sources, strict=True))
    assert written == [constrained([source], beam, limit, phrases)[0] for source in sources]


@given(SEEDS)
def test_a_wide_vdba_beam_finds_the_best_translation_that_has_the_phrase(sources):
    def mean(source, tokens):
        return sum(log_probs(source, tokens[:index])[token] for index, token in enumerate([*tokens, END])) / (
            len(tokens) + 1
        )

    every = [
        list(tokens)
        for length in (2, 3)
        for tokens in product([2, 3], repeat=length)
        if has(list(tokens), [[3, 2]])
    ]
    for source, written in zip(sources, constrained(sources, 32, 3, lambda source: [[3, 2]]), strict=True):
        assert mean(source, written) >= max(mean(source, tokens) for tokens in every) - 1e-5


def test_a_phrase_is_not_met_by_the_start_of_a_longer_word():
    required = RequiredPhrases([[5, 6]], continuations={9})
    whole = required.after(required.after(required.start, 5), 6)
    assert required.after(whole, 9) == required.start
    assert required.after(whole, 7).unmet == ()


def test_the_beam_goes_to_the_most_progress_and_then_to_the_best_scores():
    scores, banks = [-1, -2, -9, -8, -3, -20], [0, 0, 3, 3, 1, 2]
    assert allocate(scores, banks) == [3, 0, 4, 5, 2, 1]


class Wanting:
    """It wants to write these tokens, whatever it has written, and then to end."""

    def __init__(self, wanted, size=8):
        self.wanted, self.size, self.rows, self.position = [*wanted, END], size, 1, -1

    def step(self, tokens):
        self.position += 1
        logits = -0.1 * torch.arange(self.size).float()
        logits[self.wanted[min(self.position, len(self.wanted) - 1)]] = 9
        return logits.log_softmax(0).repeat(self.rows, 1)

    def select(self, rows, same_sources):
        self.rows = len(rows)


def wanting(wanted, **rules):
    return beam_search(
        Wanting(wanted), [SearchConstraints((), 9, **rules)], 4, END, [BANNED], torch.device("cpu")
    )[0]


def test_another_form_meets_a_phrase():
    assert wanting([2, 5, 3, 2], required=RequiredPhrases([[4]], (), {(4,): [[5, 3]]})) == [2, 5, 3, 2]
    assert 4 in wanting([2, 5, 3, 2], required=RequiredPhrases([[4]], ()))


def test_a_phrase_is_not_added_to_a_translation_that_is_over():
    assert wanting([2, 3, 2], required=RequiredPhrases([[7]], ())) == [2, 3, 2, 7]
    written = wanting([2, 3, 2], required=RequiredPhrases([[7]], ()), in_place=True)
    assert (len(written), written.count(7)) == (3, 1)


@given(SEEDS, st.lists(st.sampled_from([2, 3]), min_size=1, max_size=3))
def test_a_banned_phrase_is_never_written(sources, phrase):
    searches = [SearchConstraints((), 8, banned=[tuple(phrase)]) for _ in sources]
    for written in beam_search(Scripted(sources), searches, 3, END, [BANNED], torch.device("cpu")):
        assert written
        assert all(written[index : index + len(phrase)] != phrase for index in range(len(written)))
