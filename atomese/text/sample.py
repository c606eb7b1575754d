"""A small English corpus that needs no download: the prose of Python's own help."""

import re


def sample_sentences() -> list[list[str]]:
    """Return each distinct plain sentence of `pydoc_data.topics`, as lowercase words and signs."""
    from pydoc_data.topics import topics

    paragraphs = (p for text in topics.values() for p in re.split(r"\n\s*\n", text))
    sentences = (s for p in paragraphs for s in re.split(r"(?<=[.:]) ", " ".join(p.split())))
    prose = (s for s in sentences if re.fullmatch(r"[A-Z][A-Za-z ,;()’\"*-]{30,}[.:]", s))
    plain = dict.fromkeys(re.sub(r"[\"*]", "", sentence).lower() for sentence in prose)
    return [re.findall(r"[a-z]+|\S", sentence) for sentence in plain]
