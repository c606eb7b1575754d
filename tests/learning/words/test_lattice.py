"""The compiled decoder against a plain one, which lists every path's last step."""

from itertools import accumulate, chain

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from atomese.learning.words.cutting import lattice
from atomese.learning.words.cutting.decoder import Decoder
from atomese.learning.words.cutting.lattice import ALONE, BACKOFF, BEAM, CLOSING, EDGE, NEW, ORDER
from atomese.learning.words.cutting.trie import step
from atomese.learning.words.word_counts import Fingerprints, count_words
from atomese.text.encoded import Encoded

LINES = st.lists(
    st.lists(st.text("abc", min_size=1, max_size=5), min_size=1, max_size=6), min_size=1
)


def plain_cuts(decoder, piece, joined, bonus, held):
    """Keep the two best paths to each gap, as (score, last word, the cuts so far)."""
    nodes, outputs, spelling, words, pairs, _ = decoder.tables
    pair_scores = {(left, right): scores for left, right, *scores in pairs.tolist()}
    states = list(
        accumulate(decoder.trie.numbers(piece).tolist(), lambda a, b: step(nodes, a, b), initial=0)
    )
    rows = spelling[outputs[states, lattice.LONGEST_GRAM]].tolist()
    words, paths, backed = words.tolist(), {0: [(0, EDGE, (0,))]}, {}

    def known(start, end):
        word = outputs[states[end], lattice.LONGEST_WORD]
        while word and words[word][lattice.LENGTH] != end - start:
            word = words[word][lattice.SHORTER]
        return word

    def by_unknown(start, end):
        places = [min(i, ORDER - 1) for i in range(end - start)]
        score = sum(rows[start + 1 + i][place] for i, place in enumerate(places))
        return backed[start][0] + score + rows[end][ORDER + places[-1]], NEW, backed[start][2]

    def by_known(word, start, end):
        own = held[end - 1] == end - start
        ways = [(backed[start][0] + words[word][ALONE + own], word, backed[start][2])]
        for score, last, cuts in paths[start]:
            if (last, word) in pair_scores:
                own_pair = own and (start == 0 or held[start - 1] == start - cuts[-2])
                ways.append((score + pair_scores[last, word][own_pair], word, cuts))
        return best_of(ways)

    def best_of(ways):
        return max(ways, key=lambda path: path[0])

    backed[0] = words[EDGE][BACKOFF], EDGE, (0,)
    for end in range(1, len(piece) + 1):
        if joined[end - 1] and end < len(piece):
            continue
        short = sorted((start for start in paths if end - start < ORDER), reverse=True)
        ways = [best_of(by_unknown(start, end) for start in chain(short, paths))]
        ways += [by_known(known(start, end), start, end) for start in paths if known(start, end)]
        ways = [
            (
                score + bonus[end - 1] + words[word][CLOSING] * (end == len(piece)),
                word,
                (*cuts, end),
            )
            for score, word, cuts in ways
        ]
        two = sorted(ways, key=lambda path: -path[0])[:2]
        paths[end] = [path for path in two if path[0] > two[0][0] - BEAM]
        backed[end] = best_of(
            (score + words[word][BACKOFF], word, cuts) for score, word, cuts in two
        )
    return list(paths[len(piece)][0][2][1:])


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
