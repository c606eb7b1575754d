"""Streams that are not text, from end to end."""

import numpy as np
import pytest

from atomese import AtomSpace, Quantiser, Token, Tokenizer, learn, observe, span_score, successors

Sense = Token.subtype("Sense")


@pytest.fixture(scope="module")
def log():
    """A timed stream of labels that are awkward to join, and the routines that make it up."""
    routines = [
        ("GET /", "200 OK"),
        ("GET /a b", "auth", "Auth", "403"),
        ("retry\\", ".", " ", "time out", "7"),
        ("put", "", "ねこ"),
    ]
    gold = [routines[i] for i in np.random.default_rng(0).integers(4, size=600)]
    labels = [label for routine in gold for label in routine]
    return AtomSpace().add_stream(labels, level=Sense, times=np.arange(len(labels)) / 8), gold


def test_labels_are_observed(log):
    observe(space := AtomSpace(), log[0], order=3)
    assert list(successors(space, ("GET /a b", "auth"), level=Sense)) == ["Auth"]


def test_routines_are_learned_as_tuples(log, tmp_path):
    stream, gold = log
    learn(stream).save(tmp_path / "model")
    assert Tokenizer.load(tmp_path / "model").tokenize(stream) == gold


def test_motifs_are_learned_from_a_noisy_signal():
    rng, motifs = np.random.default_rng(1), [(0, 3, 1, 2), (2, 2, 0, 1, 3), (3, 0, 0), (1, 1, 3, 2)]
    planted = [motifs[i] for i in rng.integers(4, size=800)]
    signal = np.concatenate(planted) + rng.normal(0, 0.2, sum(map(len, planted)))
    symbols = Quantiser.fit(signal, 4, "kmeans")(signal)
    found, rest = learn([symbols], level=Sense).tokenize(symbols), iter(symbols)
    assert span_score([found], [[tuple(next(rest) for _ in each) for each in planted]]).f1 > 0.9
