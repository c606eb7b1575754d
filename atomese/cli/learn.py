"""`atomese learn`."""

from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from atomese.cli.common import PATH, check_output, corpus_options, is_unit_given, output_option
from atomese.corpora.opening import corpus_files
from atomese.corpora.reading import Corpus, Reading
from atomese.display.printing import visible
from atomese.errors import AtomeseValueError
from atomese.learning.kolonin import METRICS, FreedomTokenizer
from atomese.learning.tokenizer import Tokenizer
from atomese.learning.words import LearnedTokenizer, learn, learn_morphemes, read_lexicon
from atomese.spaces.space import AtomSpace
from atomese.statistics.counting.observing import observe

_SEPARATORS = {"auto": "auto", "none": None, "space": " ", "tab": "\t"}
_CORRECTIONS = {"force", "forbid", "examples", "seed"}
_APPLYING = {
    "words": {"method", "separator", "keep_case", "no_punctuation", "letters", *_CORRECTIONS},
    "morphemes": {"method", "keep_case", "no_punctuation", "letters", *_CORRECTIONS},
    "kolonin": {"method", "keep_case", "metric", "n", "threshold", "prune"},
}


@click.command("learn")
@click.argument("corpus", type=PATH, nargs=-1)
@output_option("The snapshot to write.", "MODEL")
@corpus_options
@click.option("--keep-text", is_flag=True, help="Store each sentence as a stream of words too.")
@click.option(
    "--method",
    type=click.Choice(list(_APPLYING), case_sensitive=False),
    default="words",
    show_default=True,
    help="Find words, find morphemes, or use Kolonin's tokenizer.",
)
@click.option(
    "--separator",
    default="auto",
    show_default=True,
    help="What parts words: auto, none, space, tab, or one character.",
)
@click.option("--keep-case", is_flag=True, help="Tell capitals from small letters.")
@click.option("--no-punctuation", is_flag=True, help="Take marks and digits for letters.")
@click.option("--letters", default="", help="Marks that are letters, such as an apostrophe.")
@click.option(
    "--force",
    type=PATH,
    multiple=True,
    help="A lexicon of words to keep whole, or of affixes such as un- and -ing.",
)
@click.option("--forbid", type=PATH, multiple=True, help="A lexicon of words never to give.")
@click.option(
    "--examples",
    type=PATH,
    multiple=True,
    help="Lines cut as you want them, with spaces between words, or a treebank.",
)
@click.option("--from", "base", type=PATH, metavar="MODEL", help="Go on learning from a model.")
@click.option("--seed", type=int, default=0, show_default=True, help="Picks a long text's sample.")
@click.option("--metric", type=click.Choice(list(METRICS)), default="peak", help="For kolonin.")
@click.option("-n", type=int, multiple=True, default=(1, 2), help="A context length, for kolonin.")
@click.option("--threshold", type=float, default=0.5, show_default=True, help="For kolonin.")
@click.option("--prune", type=float, default=0.0, show_default=True, help="For kolonin.")
def command(
    corpus: tuple[Path, ...],
    output: Path,
    reading: Reading,
    keep_text: bool,
    overwrite: bool,
    base: Path | None,
    **how: Any,
) -> None:
    """Learn a tokenizer from files, folders, or - for standard input.

    With --from, the corpus may be left out in order only to correct or teach a model.
    """
    if not corpus and base is None:
        raise click.UsageError("Missing argument 'CORPUS...'.")
    _refuse_idle_options(how, base)
    files = reading.files(corpus)
    inputs = [*files, *corpus_files(how["examples"]), *how["force"], *how["forbid"]]
    check_output(output, inputs, overwrite)
    for kind in ("force", "forbid"):
        how[kind] = [word for path in how[kind] for word in read_lexicon(path, reading.encoding)]
    if how["examples"]:
        how["examples"] = Reading(encoding=reading.encoding, plain="segmented").corpus(
            how["examples"]
        )
        if not how["examples"]:
            raise AtomeseValueError("the file of examples holds no text")
    texts = reading.corpus(files)
    if corpus and not texts:
        raise AtomeseValueError("the corpus holds no text to learn from")
    tokenizer = _learned(texts, how) if base is None else _continued(base, texts, how)
    if keep_text and texts:
        # A paragraph has lost its line breaks, and with them the line of each sentence.
        again = reading.unit == "paragraph" and all(file.is_file() for file in files)
        tokenizer.add_text(
            files if again else texts,
            unit=reading.unit if is_unit_given() else None,
            format=reading.format,
            encoding=reading.encoding,
            field=reading.field,
        )
    tokenizer.save(output, overwrite=overwrite)
    click.echo(visible(f"Saved {output}: {tokenizer!r}; {tokenizer.space.summary()}"), err=True)


def _refuse_idle_options(how: dict[str, Any], base: Path | None) -> None:
    context = click.get_current_context()
    applying = _CORRECTIONS if base else _APPLYING[how["method"]]
    for option in context.command.params:
        given = context.get_parameter_source(option.name or "") is ParameterSource.COMMANDLINE
        if given and option.name in how.keys() - applying:
            mode = "--from" if base else f"--method {how['method']}"
            raise click.UsageError(f"{option.opts[0]} does not apply with {mode}.")


def _learned(texts: Corpus, how: dict[str, Any]) -> Tokenizer:
    lowercase = not how["keep_case"]
    if how["method"] == "kolonin":
        space = AtomSpace()
        observe(space, texts, order=max(how["n"]) + 1, lowercase=lowercase)
        return FreedomTokenizer(space, how["metric"], how["n"], how["threshold"], how["prune"])
    shared: dict[str, Any] = {name: how[name] for name in _CORRECTIONS}
    shared |= {
        "lowercase": lowercase,
        "punctuation": not how["no_punctuation"],
        "letters": how["letters"],
    }
    if how["method"] == "morphemes":
        return learn_morphemes(texts, **shared)
    separator = _SEPARATORS.get(how["separator"].lower(), how["separator"])
    return learn(texts, separator=separator, **shared)


def _continued(base: Path, texts: Corpus, how: dict[str, Any]) -> Tokenizer:
    tokenizer = LearnedTokenizer.load(base)
    tokenizer.forbid(how["forbid"])
    tokenizer.force(how["force"])
    if texts or how["examples"]:
        tokenizer.update(texts, examples=how["examples"], seed=how["seed"])
    return tokenizer
