import random

from termloom_data.text.spans import SpanSet, cuts, overlapping, overlaps


def test_a_set_answers_as_the_list_of_its_spans_does():
    draw = random.Random(0)
    for _ in range(300):
        spans = [(start, start + draw.randrange(8)) for start in draw.choices(range(30), k=draw.randrange(10))]
        indexed = SpanSet(spans)
        for start in range(35):
            span = start, start + draw.randrange(6)
            assert indexed.overlaps(span) == overlaps(span, spans)
            assert indexed.cuts(*span) == cuts(*span, spans)
            assert indexed.holds(span) == any(first <= start and span[1] <= last for first, last in spans)


def test_the_words_that_overlap_a_span_are_found():
    words = [(0, 2), (2, 5), (7, 9)]
    assert [list(overlapping(words, span)) for span in [(1, 3), (2, 7), (5, 7), (8, 20)]] == [[0, 1], [1], [], [2]]
