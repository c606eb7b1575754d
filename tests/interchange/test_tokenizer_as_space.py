import pytest

from atomese import (
    AtomeseError,
    AtomSpace,
    FreedomTokenizer,
    observe,
    to_hif,
    to_networkx,
    to_sexpr,
    write_hif,
    write_sexpr,
)


@pytest.fixture
def tokenizer():
    observe(space := AtomSpace(), ["the cat", "the dog"], order=3)
    return FreedomTokenizer(space)


@pytest.mark.parametrize("export", [to_sexpr, to_hif, lambda s: dict(to_networkx(s).nodes)])
def test_an_exporter_takes_a_tokenizer(export, tokenizer):
    assert export(tokenizer) == export(tokenizer.space)
    with pytest.raises(AtomeseError, match="AtomSpace"):
        export("the cat")


@pytest.mark.parametrize("write", [write_sexpr, write_hif])
def test_a_writer_takes_a_tokenizer(write, tokenizer, tmp_path):
    write(tokenizer, tmp_path / "a")
    write(tokenizer.space, tmp_path / "b")
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
