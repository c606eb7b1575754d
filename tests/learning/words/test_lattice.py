"""The compiled decoder against a plain one, which lists every path's last step."""

from itertools import accumulate, chain

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from atomese.learning.words.cutting import lattice
from atomese.learning.words.cutting.decoder import Decoder
from atomese.learning.words.cutting.lattice import (
    ALONE,
    AS_LEFT,
    AS_RIGHT,
    BACKOFF,
    BEAM,
    CLOSING,
    EDGE,
    LENGTH,
    NEW,
    ORDER,
)
from atomese.learning.words.cutting.trie import step
from atomese.learning.words.word_counts import Fingerprints, count_words
from atomese.text.encoded import Encoded

LINES = st.lists(
    st.lists(st.text("abc", min_size=1, max_size=5), min_size=1, max_size=6), min_size=1
)


def plain_cuts(decoder, piece, joined, bonus, held):
    """Keep the two best paths to each gap, as (score, last word, rank before, the cuts so far)."""
    nodes, outputs, spelling, words, gains = decoder.tables
    symbols = decoder.trie.numbers(piece).tolist()
    states = list(accumulate(symbols, lambda node, symbol: step(nodes, node, symbol), initial=0))
    rows = spelling[outputs[states, lattice.LONGEST_GRAM]].tolist()
    words = words.tolist()
    paths = {0: [(0, EDGE, 0, (0,))]}

    def known(start, end):
        word = outputs[states[end], lattice.LONGEST_WORD]
        while word and words[word][LENGTH] != end - start:
            word = words[word][lattice.SHORTER]
        return word

    def by_unknown(start, end):
        places = [min(i, ORDER - 1) for i in range(end - start)]
        spelled = sum(rows[start + 1 + i][place] for i, place in enumerate(places))
        spelled += rows[end][ORDER + places[-1]]
        for rank, (score, last, _, cuts) in enumerate(paths[start]):
            yield score + words[last][BACKOFF] + spelled, NEW + places[-1], -rank, cuts

    def by_known(word, start, end):
        own = held[end - 1] == end - start
        for rank, (score, last, _, cuts) in enumerate(paths[start]):
            own_pair = own and (start == 0 or held[start - 1] == start - cuts[-2])
            gain = int(gains[words[last][AS_LEFT] + words[word][AS_RIGHT] + own + own_pair])
            score += words[last][BACKOFF] + words[word][ALONE + own] + gain
            yield score, word, -rank, cuts

    def merit(path):
        return path[:3]

    for end in range(1, len(piece) + 1):
        closes = end == len(piece)
        if joined[end - 1] and not closes:
            continue
        ways = [max(chain(*(by_unknown(start, end) for start in paths)), key=merit)]
        for start in paths:
            if word := known(start, end):
                ways.append(max(by_known(word, start, end), key=merit))
        ways = [
            (score + bonus[end - 1] + words[word][CLOSING] * closes, word, rank, (*cuts, end))
            for score, word, rank, cuts in ways
        ]
        two = sorted(ways, key=merit, reverse=True)[:2]
        paths[end] = [way for way in two if (way[0] + BEAM, *way[1:3]) > merit(two[0])]
    return list(paths[len(piece)][0][3][1:])


@given(LINES, st.booleans(), st.integers(0, 1000))
def test_the_compiled_decoder_finds_the_plain_decoders_path(lines, learning, seed):
    text, rng = Encoded.of(map("".join, lines)), np.random.default_rng(seed)
    lengths = [len(word) for word in chain(*lines)]
    held = np.zeros(len(text), np.int32)
    held[np.cumsum(lengths) - 1] = lengths
    decoder = Decoder(count_words(text, held > 0, Fingerprints(text.codes)), learning=learning)
    joined = rng.random(len(text)) < 0.1
    bonus = rng.integers(-500, 500, len(text), np.int32) * learning
    given = (bonus, held) if learning else (bonus[:0], held[:0])
    cuts = decoder.recut(text, joined, *given)
    for line, start, stop in zip(lines, text.bounds, text.bounds[1:], strict=False):
        arrays = (each[start:stop].tolist() for each in (joined, bonus, held * learning))
        wanted = plain_cuts(decoder, "".join(line), *arrays)
        assert (cuts[start:stop].nonzero()[0] + 1).tolist() == wanted
