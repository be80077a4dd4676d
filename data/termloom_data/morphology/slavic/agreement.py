"""Agreement with a Slavic noun: its case, its adjectives, its relative pronoun and its predicate."""

from collections.abc import Iterable, Iterator, Mapping

from termloom_data.morphology.features import ADJECTIVE, NOUN, VERB, Analysis
from termloom_data.morphology.rewriting import LIKELY, UNSURE, Draft, Rewrite
from termloom_data.morphology.slavic.words import CASES, Agreement, SlavicWords, agreement_of

_LONGEST_SUBJECT = 8


class SlavicAgreement:
    """The work of putting one noun into one sentence."""

    def __init__(self, language: SlavicWords, draft: Draft) -> None:
        self._language, self._draft = language, draft

    def _readings(self, index: int) -> list[Analysis]:
        return self._language.likely_readings(word) if (word := self._draft.word(index)) else []

    def _attributes(self, old: Agreement) -> list[int]:
        """Return the words before the noun that agree with it, leftwards."""
        draft, found = self._draft, list[int]()
        index = draft.before(draft.first)
        while draft.word(index) and self._language.agreeing_reading(draft.word(index), old):
            if (
                self._language.is_mostly_noun(draft.word(index))
                or self._is_relative(index)
                or not self._readings(index)[0].pos
            ):
                break
            found.append(index)
            index = draft.before(index)
        return found

    def _is_relative(self, index: int) -> bool:
        return any(reading.lemma == self._language.relative_pronoun for reading in self._readings(index))

    def _governed_cases(self, index: int) -> Mapping[str, float]:
        """Return how well each case follows the word at this index."""
        word, readings = self._draft.word(index), self._readings(index)
        if cases := [case for case, group in self._language.prepositions.items() if word in group.split()]:
            return {case: 6 - 0.3 * rank for rank, case in enumerate(cases)}
        pos = readings[0].pos if readings else ""
        if not pos and readings and readings[0].gender:  # A numeral such as `два`.
            return {"Gen": 5}
        if pos == NOUN or word.isdecimal():
            return {"Gen": 2, "Nom": 0.5, "Acc": 0.5, "Loc": -5}
        if pos == VERB and self._language.genitive_negation in self._draft.words[max(index - 2, 0) : index]:
            return {"Gen": 2, "Nom": 1, "Loc": -5}  # A negated verb's object.
        if pos == VERB:
            passive = word.endswith(("ся", "сь")) or readings[0].gender or readings[0].case
            return {"Nom": 2 if passive else 0, "Acc": 0 if passive else 2, "Ins": 1, "Loc": -5}
        return {"Nom": 1.5, "Acc": 1, "Loc": -5 if not word else -1}

    def _old_agreement(self) -> Agreement:
        """Return the case and number that the sentence needs, and the gender that its other words now have."""
        draft, language = self._draft, self._language
        heads = language.heads(draft.words[draft.first : draft.last + 1])
        options = {agreement_of(noun): noun.score for _, noun in reversed(heads) if noun.case}
        if (
            not options
            and draft.old[0].isupper()
            and self._readings(draft.first - 1)[:1]
            and self._language.is_mostly_noun(draft.word(draft.first - 1))
        ):
            return Agreement("Nom", "Plur" if draft.term.plural else "Sing")  # A control's name.
        if not options or draft.is_forced:
            draft.doubt(LIKELY)
            options = {Agreement(case, number): 0 for case in CASES for number in ("Sing", "Plur")}
        tagged = draft.features(draft.first + heads[0][0]) if heads else {}

        def merit(option: Agreement) -> float:
            attributes = self._attributes(option)
            governed = self._governed_cases(draft.before(min([draft.first, *attributes])))
            number = draft.term.plural is not None and draft.term.plural == (option.number == "Plur")
            merit = 4 * len(attributes) + governed.get(option.case, 0) + options[option] + 1.2 * number
            return merit + (tagged.get("Case") == option.case) + 0.1 * (option.number == "Sing")

        return max(options, key=merit)

    def _followers(self, old: Agreement) -> Iterator[tuple[int, Analysis, bool]]:
        """Yield each later word that agrees, its reading, and whether it shares the noun's case too."""
        draft, language = self._draft, self._language
        index = draft.after(draft.last)
        while (adjective := language.agreeing_reading(draft.word(index), old)) and not language.is_mostly_noun(
            draft.word(index)
        ):
            if any(noun.pos == NOUN and agreement_of(noun).fits(adjective) for noun in self._readings(index + 1)):
                break
            yield index, adjective, True
            index += 1
        while any(reading.pos == NOUN and reading.case == "Gen" for reading in self._readings(index)):
            if any(reading[3:5] == (old.gender, old.number) for reading in self._readings(index)):
                return  # What follows may as well belong to this noun.
            index += 1
        if draft.word(index) != ",":
            return
        participle = language.agreeing_reading(draft.word(index + 1), old)
        if participle and participle.pos == VERB:
            yield index + 1, participle, True
        for pronoun in filter(self._is_relative, (index + 1, index + 2)):
            cases = self._governed_cases(pronoun - 1)
            readings = [reading for reading in self._readings(pronoun) if old._replace(case="").fits(reading)]
            subject = next(self._predicates(pronoun + 1, old), None) or self._has_no_other_subject(pronoun)
            cases = cases if pronoun > index + 1 else {"Nom": 1} if subject else {"Acc": 1}
            if readings:
                yield pronoun, (best := max(readings, key=lambda reading: cases.get(reading.case, 0))), False
                if best.case == "Nom":
                    yield from ((*word, False) for word in self._predicates(pronoun + 1, old))

    def _has_no_other_subject(self, pronoun: int) -> bool:
        return any(reading.pos == VERB and "3" in reading.kind for reading in self._readings(pronoun + 1)[:1])

    def _predicates(self, start: int, old: Agreement, step: int = 1) -> Iterator[tuple[int, Analysis]]:
        """Yield the verbs and short adjectives that agree with a subject, in the first group of them."""
        found = False
        for index in range(start, start + step * _LONGEST_SUBJECT, step):
            readings = self._readings(index)
            if not self._draft.word(index)[:1].isalnum() or (found and readings and readings[0].pos == NOUN):
                return
            following = self._readings(index + 1)[:1]
            verbs_first = sorted(readings, key=lambda reading: reading.pos != VERB)
            for reading in verbs_first if readings and readings[0].pos in (VERB, ADJECTIVE) else ():
                attribute = reading.case and (not found or any(word.pos == NOUN for word in following))
                if reading.number and not attribute and old._replace(case="Nom").fits(reading):
                    found = True
                    yield index, reading
                    break
            else:
                if step < 0 and readings and readings[0].pos == NOUN:
                    return

    def _agreeing_words(self, old: Agreement) -> Iterable[tuple[int, Analysis, bool]]:
        draft, attributes = self._draft, self._attributes(old)
        words = [(index, self._language.agreeing_reading(draft.word(index), old), True) for index in attributes]
        words += self._followers(old)
        numeral = draft.before(min([draft.first, *attributes]))
        words += [
            (numeral, word, False)
            for word in self._readings(numeral)[:1]
            if not word.pos and word.gender and word.case
        ]
        if old.case == "Nom":
            taken = {index for index, *_ in words}
            after = [word for word in self._predicates(draft.last + 1, old) if word[0] not in taken]
            before = self._predicates(min([draft.first, *attributes]) - 1, old, step=-1)
            words += [(*word, False) for word in after or before]
        return [(index, reading, same_case) for index, reading, same_case in words if reading]

    def rewrite(self) -> Rewrite:
        draft, language = self._draft, self._language
        words, old = draft.term.text.split(" "), self._old_agreement()
        if not (head := language.head_in(words, "Nom")):  # A name or a loan in Latin letters takes no endings.
            draft.doubt(LIKELY if draft.term.text.isascii() else UNSURE)
            return draft.finish(draft.term.text)
        number = "Plur" if head[1].number == "Plur" else old.number
        if draft.term.plural is False and not language.frequency(
            language.inflected(head[1], Agreement(old.case, number)) or ""
        ):
            number = head[1].number  # It is hardly ever a plural.
        if not (written := language.declined(words, head, old.case, number)):
            number, written = head[1].number, language.declined(words, head, old.case, head[1].number)
            draft.doubt(LIKELY if written else UNSURE)
        written = written or draft.term.text
        new = Agreement(old.case, number, draft.term.gender or head[1].gender, head[1].animacy)
        for index, reading, same_case in self._agreeing_words(old):
            wanted = new if same_case else new._replace(case=reading.case, number=new.number * bool(reading.pos))
            if not wanted.fits(reading):
                draft.set(index, language.respelled(draft.words[index], language.inflected(reading, wanted)))
        start = min([draft.first, *self._attributes(old)])
        if start == draft.first:
            language.set_preposition(draft, draft.before(start), written)
        return draft.finish(written)
