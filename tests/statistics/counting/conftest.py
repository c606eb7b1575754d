import random

import pytest


@pytest.fixture
def small_chunks(monkeypatch):
    """Let `chunk_size` go down to 1, and read files a few characters at a time."""
    monkeypatch.setattr("atomese.statistics.counting.corpora._LEAST_EFFORT", 1)
    monkeypatch.setattr("atomese.statistics.counting.reading.BLOCK", 50)


@pytest.fixture(scope="session")
def book(tmp_path_factory):
    """A file of some 3,000 characters, with frequent and rare words in several scripts."""
    draw = random.Random(0)
    words = ["".join(draw.choices("abcdeÉß\\ねこ🐈", k=draw.randint(1, 5))) for _ in range(150)]
    weights = [1 / rank for rank in range(1, len(words) + 1)]
    lines = (" ".join(draw.choices(words, weights, k=draw.randint(0, 25))) for _ in range(60))
    path = tmp_path_factory.mktemp("corpus") / "book.txt"
    path.write_text("\n".join(lines), encoding="utf-8")
    return path
