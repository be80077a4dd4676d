"""A variant of `fix` for fix_quality.py, in which a masked language model chooses the form of a term's words."""

import regex
import torch
from transformers import AutoModelForMaskedLM, AutoTokenizer

from termloom_data.morphology import Morphology
from termloom_data.morphology.rewriting import ListedTerm, Rewrite
from termloom_data.text.spans import Span

MODEL = "FacebookAI/xlm-roberta-base"
_MOST_FORMS = 12
_CONTEXT = 120
"""How many characters the model reads on each side of the word."""


class MaskedChooser:
    def __init__(self, margin: float) -> None:
        """Another form is taken if its log-probability is higher by `margin` than that of the rules' form."""
        self._margin = margin
        self._tokenizer = AutoTokenizer.from_pretrained(MODEL)
        self._model = AutoModelForMaskedLM.from_pretrained(MODEL).eval()

    @torch.inference_mode()
    def _log_probability(self, before: str, word: str, after: str) -> float:
        """Return the sum over the word's subwords, each predicted with itself and the later ones masked."""
        before = before[-_CONTEXT:]
        encoded = self._tokenizer(before + word + after[:_CONTEXT], return_offsets_mapping=True)
        places = [
            place
            for place, (start, end) in enumerate(encoded["offset_mapping"])
            if start < len(before) + len(word) and len(before) < end
        ]
        ids, rows = torch.tensor(encoded["input_ids"]), range(len(places))
        masked = ids.repeat(len(places), 1)
        for row in rows:
            masked[row, places[row:]] = self._tokenizer.mask_token_id
        states = self._model.base_model(masked).last_hidden_state[rows, places]
        return self._model.lm_head(states).log_softmax(-1)[rows, ids[places]].sum().item()

    def _with_likeliest_forms(self, morphology: Morphology, rewrite: Rewrite) -> Rewrite:
        text, (start, end) = rewrite.text, rewrite.span
        for word in reversed(list(regex.compile(r"\p{L}+").finditer(text, start, end))):
            before, after = text[: word.start()], text[word.end() :]
            forms = sorted(morphology.forms(word[0])[1:], key=lambda form: -morphology.frequency(form))
            if not forms or after[:1].isalpha() or morphology.is_function_word(word[0]):
                continue
            scores = {form: self._log_probability(before, form, after) for form in (word[0], *forms[:_MOST_FORMS])}
            scores[word[0]] += self._margin
            best = max(scores, key=scores.__getitem__)
            text, end = before + best + after, end + len(best) - len(word[0])
        return Rewrite(text, (start, end), rewrite.confidence)

    def attach(self, morphology: Morphology) -> None:
        """Make the model review each term that this language's rules put into a sentence."""
        by_rules = morphology.put_term

        def put_term(text: str, span: Span, term: ListedTerm) -> Rewrite:
            return self._with_likeliest_forms(morphology, by_rules(text, span, term))

        object.__setattr__(morphology, "put_term", put_term)  # A morphology is frozen.
