"""Choosing a sense for a model that has no Stage 1 of its own: the translation model is asked."""

from collections.abc import Sequence

from termloom_data.matching.index import Demand
from termloom_models.decoding.decoder import Decoding
from termloom_models.methods.method import MOST_SENSES
from termloom_models.model import Model
from termloom_models.translation.attempt import Attempt, Sentence

ORDER_COST = 3.0
"""In log-probability, for each sense that is listed before this one."""


def with_sense(demand: Demand, sense: str) -> Demand:
    others = tuple(own for own in demand.term.senses if own != sense)
    return demand._replace(term=demand.term._replace(target=sense, alternatives=others))


def _trial(model: Model, sentence: Sentence, demand: Demand, sense: str) -> Attempt:
    alone = Sentence(sentence.text, [demand._replace(term=demand.term._replace(target=sense, alternatives=()))])
    return Attempt.of(model, alone, [0], [0] if model.needs_masking else [])


def choose_by_model(model: Model, decoding: Decoding, sentences: Sequence[Sentence]) -> list[Sentence]:
    """The sense that a translation with no terms shows. Where it shows none, the sentence is translated with each,
    and the sense wins whose translation the model finds likeliest for the plain sentence.
    """
    chosen = [list(own.demands) for own in sentences]
    plain = {
        at: Attempt.of(model, own, ())
        for at, own in enumerate(sentences)
        if any(demand.binding and demand.term.alternatives for demand in own.demands)
    }
    trials = []
    for (at, attempt), outputs in zip(
        plain.items(), decoding.run([own.prompt() for own in plain.values()]), strict=True
    ):
        draft = attempt.read(outputs[0])
        for index, (demand, met) in enumerate(zip(chosen[at], draft.compliance.met, strict=True)):
            if met:
                chosen[at][index] = with_sense(demand, met.sense)
            elif demand.binding and demand.term.alternatives:
                senses = demand.term.senses[: 2 * MOST_SENSES]
                trials += [
                    (at, index, rank, _trial(model, sentences[at], demand, own)) for rank, own in enumerate(senses)
                ]

    prompts = [trial.prompt(vdba=not model.method.uses_terms and not model.needs_masking) for *_, trial in trials]
    texts = [own[0] for own in decoding.run(prompts)]
    likelihoods = decoding.likelihoods([plain[at].shield.text for at, *_ in trials], texts)
    best: dict[tuple[int, int], tuple[bool, float, str]] = {}
    for (at, index, rank, trial), output, own in zip(trials, texts, likelihoods, strict=True):
        demands = trial.sentence.demands
        shown = trial.read(output).compliance.met[0] is not None
        score = shown, sum(own) - ORDER_COST * rank, demands[0].term.target
        best[at, index] = max(best.get((at, index), score), score)
    for (at, index), (*_, sense) in best.items():
        chosen[at][index] = with_sense(chosen[at][index], sense)
    return [Sentence(own.text, demands) for own, demands in zip(sentences, chosen, strict=True)]
