"""The blended measures against their definitions, and as `learn` takes them."""

import math
from collections import Counter

import numpy as np
from helpers import refused
from hypothesis import given
from hypothesis import strategies as st

from atomese import AtomSpace, observe, profile
from atomese.statistics.profiles.blended import BLENDED_MEASURES, own_profiles
from atomese.text.encoded import Encoded

corpora = st.lists(st.text("abc", min_size=1, max_size=9), min_size=1, max_size=6)


def plain_forward(lines, text, gap, longest):
    symbols = Counter("".join(lines))
    size = symbols.total()
    bits = -sum(n / size * math.log2(n / size) for n in symbols.values())
    branching, ending = 0.7, (rate := len(lines) / size)
    predicted = chance = max(symbols[text[gap]], 1) / size
    for n in range(1, min(longest, gap) + 1):
        context = text[gap - n : gap]
        places = [(s, i) for s in lines for i in range(len(s)) if s.startswith(context, i)]
        if not (seen := len(places)):
            break
        after = Counter(s[i + n] for s, i in places if i + n < len(s))
        entropy = math.log2(seen) - sum(c * math.log2(c) for c in after.values()) / seen
        share = entropy / min(max(math.log2(seen), 1), max(bits, 1))
        branching += (seen - 1) / (seen + 7) * (share - branching)
        weight = 3 / math.sqrt(max(ending, rate))
        ending = (seen - after.total() + weight * ending) / (seen + weight)
        kept = max(after[text[gap]] - 0.8, 0) + (0.8 * len(after) + 1) * predicted
        predicted = kept / (after.total() + 1)
    return branching, math.log(ending / rate + 0.05), math.log(predicted / chance)


@given(corpora, st.text("abcd", min_size=2, max_size=6), st.integers(1, 4))
def test_blended_measures_match_their_definitions(lines, text, n):
    wanted = np.array([plain_forward(lines, text, gap, n) for gap in range(1, len(text))]).T
    streams, mirrored = (AtomSpace().add_streams([s[::way] for s in lines]) for way in (1, -1))
    for measure, values in zip(BLENDED_MEASURES, wanted, strict=True):
        np.testing.assert_allclose(profile(streams, text, measure, n=n), values, atol=1e-9)
        backward = profile(mirrored, text[::-1], measure, n=n, direction="backward")
        np.testing.assert_allclose(backward[::-1], values, atol=1e-9)


@given(corpora, st.sampled_from(["forward", "backward"]), st.sampled_from(BLENDED_MEASURES))
def test_the_clues_of_learn_are_profiles_that_leave_the_position_out(lines, direction, measure):
    own, streams = own_profiles(Encoded.of(lines), 4)[direction], AtomSpace().add_streams(lines)
    first = own[measure][: len(lines[0])]
    found = profile(streams, lines[0], measure, n=4, direction=direction, leave_out=True)
    np.testing.assert_allclose(
        found, first[:-1] if direction == "forward" else first[1:], atol=1e-9
    )


def test_options_that_would_mislead_are_refused():
    observe(space := AtomSpace(), "abab", order=2, min_count=2)
    with refused(ValueError, "pruned"):
        profile(space, "ab", "ending")
    with refused(ValueError, "leave_out"):
        profile(space, "ab", "freedom", leave_out=True)
