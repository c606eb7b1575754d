"""Small work loads no compiler, large work is compiled, and no result shows which it was."""

import os
import subprocess
import sys
import threading
from itertools import cycle
from random import Random

import pytest
from helpers import content

from atomese import AtomSpace, ListLink, Token, learn, observe, successors
from atomese.support.kernels import inline_kernel, kernel, switching, waiting

SMALL_WORK = """
import sys
from atomese import *
space = AtomSpace()
assert space.add(ListLink(Token("a"), Token("b"))).increment() == 1
stream = space.add_stream("the thy")
observe(space, stream, order=3)
space.save("space.atoms")
assert freedom(AtomSpace.load("space.atoms"), "th") == freedom(stream, "th") == 2
assert learn(["thecat", "thedog", "acat"]).tokenize("thecat")
"""


@pytest.fixture
def run(tmp_path):
    """Run a script with an empty cache of its own, and return the words that it prints."""

    def run(script, **variables):
        defaults = {"ATOMESE_KERNELS": "auto", "NUMBA_DISABLE_JIT": "0"}
        environment = os.environ | defaults | {"NUMBA_CACHE_DIR": str(tmp_path)} | variables
        command = [sys.executable, "-c", script]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).split()

    return run


def test_small_work_never_imports_numba(run):
    assert run(SMALL_WORK + "print('numba' in sys.modules)") == ["False"]


@pytest.mark.slow
def test_nothing_is_compiled_if_numba_is_told_so(run):
    script = (
        SMALL_WORK
        + "space.add_nodes(Token, map(str, range(30_000))); print('numba' in sys.modules)"
    )
    assert run(script, NUMBA_DISABLE_JIT="1") == ["False"]
    too_late = "import atomese, os; os.environ['NUMBA_DISABLE_JIT'] = '1'"
    assert run(too_late + script) == ["True"]


@pytest.mark.slow
def test_large_work_compiles_only_its_own_kernel_and_small_work_then_loads_it(run):
    report = """
from atomese.support.kernels import ahead
print(*[each.__name__ for each in ahead.all_kernels() if each.__call__ != each.choose])
"""
    start = """
import numpy as np
from atomese.learning.programs.fitness import _shared_tokens, _sum_of_earlier
from atomese.support.kernels.switching import process
_sum_of_earlier(np.zeros(3, np.int32), np.ones(3))
"""
    large = """
cuts = np.ones(10**7, bool)
assert _shared_tokens(cuts, cuts) == 10**7
assert _shared_tokens(cuts[:4:2], cuts[:2]) == 2  # Other types have to earn their own code.
print(len(_shared_tokens.compiled.dispatcher.overloads))
"""
    assert run(start + large + report) == ["1", "_shared_tokens"]
    small = "process.load_compiler(); cuts = np.ones(2, bool); _shared_tokens(cuts, cuts)"
    assert run(start + small + report) == ["_shared_tokens"]


@pytest.mark.slow
def test_many_single_calls_earn_the_fast_path_and_only_the_part_that_they_use(run):
    script = """
from atomese import AtomSpace, Token
from atomese.support.kernels import ahead
atom = AtomSpace().add(Token("a"))
while not atom._store._fast_path.increment(atom._id, 0):
    atom.increment()
kernels = [each for each in ahead.all_kernels() if each.__module__.endswith("single_calls")]
print(atom.count, *[each.__name__ for each in kernels if each.__call__ != each.choose])
"""
    calls, *compiled = run(script)
    assert 1_000 < int(calls) < 50_000
    assert compiled == ["bundled", "increment"]


@pytest.mark.slow
def test_modest_work_is_compiled_by_another_process(run):
    script = """
import numpy as np
from atomese.learning.programs.fitness import _shared_tokens
from atomese.support.kernels import background, switching
background.available_cores = lambda: 2
switching.process.load_compiler()
cuts = np.ones(5_000, bool)
assert _shared_tokens(cuts, cuts) == 5_000
[request] = _shared_tokens.compiled._requests.values()
request.result(timeout=200)
while _shared_tokens.__call__ == _shared_tokens.choose:
    assert _shared_tokens(cuts[:1], cuts[:1]) == 1
stats = _shared_tokens.compiled.dispatcher.stats
print(stats.cache_hits.total(), stats.cache_misses.total())
"""
    assert run(script) == ["1", "0"]


def life_of_a_space(modes):
    """Use one space in many ways, and take the next of the modes before each."""
    random = Random(0)
    space = AtomSpace()
    answers = []

    def word():
        return "".join(random.choices("abcé猫", k=random.randint(1, 9)))

    def try_in_a_frame():
        with space.frame() as frame:
            return len(frame.add_nodes(Token, [word() for _ in range(50)]))

    steps = [
        lambda: space.add(ListLink(Token(word()), Token(word()))).increment(),
        lambda: space.add_nodes(Token, [word() for _ in range(40)]).names,
        lambda: [Token(word()) in space for _ in range(20)],
        lambda: observe(space, [word() for _ in range(10)], order=3),
        lambda: successors(space, "a"),
        lambda: successors(space.add_stream(word() + "ab", name=f"s{len(answers)}"), "a"),
        lambda: sorted(map(str, space.add(Token("a")).incoming())),
        lambda: space.remove(space.add(Token(word() + "!"))),
        try_in_a_frame,
    ]
    for step in steps * 6:
        with switching.running(next(modes)):
            answers.append(step())
    return answers, content(space)


@pytest.mark.slow
def test_a_space_is_the_same_whichever_way_each_step_of_its_life_ran():
    interpreted = life_of_a_space(cycle(["interpreted"]))
    assert life_of_a_space(cycle(["compiled"])) == interpreted
    assert life_of_a_space(cycle(["interpreted", "compiled"])) == interpreted


@pytest.mark.slow
def test_the_same_words_are_learned_both_ways():
    random = Random(0)
    words = ["the", "quick", "brown", "fox", "jumps", "over", "lazy", "dogs", "1.5", ","]
    lines = ["".join(random.choices(words, k=6)) for _ in range(60)]
    found = []
    for mode in ("interpreted", "compiled"):
        with switching.running(mode):
            tokenizer = learn(lines)
            tokens = tokenizer.tokenize_batch(lines)
            assert [tokenizer.tokenize(line) for line in lines] == tokens  # With the shortcut too.
            found.append((content(tokenizer.space), tokens))
    assert found[0] == found[1]


@pytest.mark.parametrize(
    ("is_terminal", "in_notebook", "times"), [(True, False, 1), (False, True, 1), (False, False, 0)]
)
def test_a_long_wait_is_explained_once_to_a_person(
    monkeypatch, capsys, is_terminal, in_notebook, times
):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    monkeypatch.setattr(waiting, "_NOTEBOOKS", ("sys",) if in_notebook else ())
    monkeypatch.setattr(waiting, "notice", waiting.Notice())
    monkeypatch.setattr(waiting, "PATIENCE", 1000)
    assert waiting.wait_for(abs, -1) == 1
    assert capsys.readouterr().err == ""

    def until_explained():
        while waiting.notice.is_pending:
            threading.Event().wait(0.001)

    monkeypatch.setattr(waiting, "PATIENCE", 0.01)
    waiting.wait_for(until_explained)
    waiting.wait_for(threading.Event().wait, 0.02)
    assert capsys.readouterr().err.count(waiting.NOTICE) == times


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="it sends a signal to a thread")
def test_ctrl_c_during_compiling_undoes_the_write_and_a_second_try_works(run):
    script = """
import signal, threading
from numba.core import event
from atomese import AtomSpace, Token

class Interrupt(event.Listener):
    times = 1
    def on_start(self, started):
        if self.times:
            self.times = 0
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
    def on_end(self, ended):
        pass

signal.signal(signal.SIGINT, signal.default_int_handler)
event.register("numba:compile", Interrupt())
space = AtomSpace()
names = list(map(str, range(100_000)))
try:
    space.add_nodes(Token, names)
except KeyboardInterrupt:
    print(len(space))
print(space.add_nodes(Token, names).names == names, len(space))
"""
    assert run(script) == ["0", "True", "100000"]


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(os, "fork"), reason="it forks")
@pytest.mark.parametrize(
    "work", ["space.add_nodes(Token, names)", "_shared_tokens(cuts, cuts)"], ids=["locked", "free"]
)
def test_a_fork_while_another_thread_compiles_can_compile_too(run, work):
    script = f"""
import os, signal, threading
import numpy as np
from numba.core import event
from atomese import AtomSpace, Token
from atomese.learning.programs.fitness import _shared_tokens, _sum_of_earlier

compiling = threading.Event()

class Tell(event.Listener):
    def on_start(self, started):
        compiling.set()
    def on_end(self, ended):
        pass

event.register("numba:compile", Tell())
signal.alarm(200)
space, names, cuts = AtomSpace(), list("abcdefghijklmnopqrstuvwxyz") * 9, np.ones(9, bool)
threading.Thread(target=lambda: {work}).start()
compiling.wait()
if not os.fork():
    signal.alarm(200)
    print(_sum_of_earlier(np.zeros(3, np.int32), np.ones(3))[-1], flush=True)
    os._exit(0)
os.wait()
"""
    assert run(script, ATOMESE_KERNELS="compiled") == ["2.0"]


@pytest.mark.slow
def test_compiling_leaves_the_settings_of_numba_as_they_were(compiled):
    @inline_kernel
    def doubled(number):
        return 2 * number

    @kernel
    def outer(number):
        return doubled(number)

    config = switching.process.load_compiler().numba.config
    before = config.OPT, config.LOOP_VECTORIZE
    assert outer(2) == 4
    assert before == (config.OPT, config.LOOP_VECTORIZE)
