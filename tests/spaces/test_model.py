"""Random operations on a space and on a plain model, in which every stream atom is explicit."""

import copy
import pickle
from contextlib import suppress

import pytest
from helpers import refused
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from atomese import (
    AtomeseError,
    AtomSpace,
    EvaluationLink,
    LinkTypeNode,
    ListLink,
    SetLink,
    Token,
    TokenInstance,
    TokenLink,
    Word,
)
from atomese.atoms.access import writing
from atomese.atoms.types import type_named
from atomese.storage import positions, store

STREAMS = ["s", "t@"]
EMPTY = "stream-level"


def plain(term):
    if not term.type.is_link:
        return term.type.name, term.name
    members = [plain(member) for member in term.out]
    return term.type.name, tuple(sorted(members, key=repr) if term.type is SetLink else members)


def term_of(key):
    kind, content = type_named(key[0]), key[1]
    return kind(*map(term_of, content)) if kind.is_link else kind(content)


def members(key):
    return () if isinstance(key[1], str) else key[1]


def instance(token, stream, index):
    return TokenInstance(f"{token}@{stream.replace('@', '%40')}:{index}")


class Model(dict):
    """Maps each atom, as nested tuples, to its count and values."""

    def add(self, term):
        for member in term.out:
            self.add(member)
        return self.setdefault(plain(term), [0, {}])

    def holders(self, key):
        return {link for link in self if key in members(link)}

    def spellers(self, key):
        """Return the instances that are named for a token."""
        if key[0] != "Token":
            return set()
        return {k for k in self if k[0] == "TokenInstance" and k[1].startswith(key[1] + "@")}

    def remove(self, key):
        for link in self.holders(key):
            self.remove(link)
        self.pop(key, None)

    def named(self, name):
        tail = f"@{name.replace('@', '%40')}:"
        return {key for key in self if key[0] == "TokenInstance" and tail in key[1]}

    def steps(self, name):
        return [
            key[1][1:]
            for key in self
            if key[0] == "EvaluationLink"
            and [member[0] for member in key[1][1:]] == ["TokenInstance"] * 2
            and key[1][0] == ("LinkTypeNode", name)
        ]

    def has_stream(self, name):
        node = self.get(("LinkTypeNode", name))
        return bool(node and (EMPTY in node[1] or self.named(name) or self.steps(name)))

    def read(self, name):
        """Return a stream's instances and tokens, or None if it is broken."""
        steps = self.steps(name)
        instances = self.named(name).union(*steps)
        following = dict(steps)
        path = list(instances - set(following.values()))
        if len(path) != min(len(instances), 1) or len(steps) != max(len(instances) - 1, 0):
            return None
        while path and path[-1] in following and len(path) <= len(instances):
            path.append(following[path[-1]])
        if len(path) != len(instances):
            return None
        tokens = []
        for each in path:
            found = [k[1][1][1] for k in self if k[0] == "TokenLink" and k[1][0] == each]
            found = found if len(found) == 1 else [t for t in found if each[1].startswith(t + "@")]
            if not found:
                return None
            tokens += found
        return path, tokens

    def extend(self, name, text, last, index):
        node = self.add(LinkTypeNode(name))
        for i, token in enumerate(text, index):
            node[1].pop(EMPTY, None) if i == 0 else None
            self.add(TokenLink(instance(token, name, i), Token(token)))
            if last is not None:
                self.add(EvaluationLink(LinkTypeNode(name), last, instance(token, name, i)))
            last = instance(token, name, i)


letters, names, texts = st.sampled_from("ab"), st.sampled_from(STREAMS), st.text("ab", max_size=4)


def instances_of(name):
    """Links between the instances of two streams are tested with the streams' annotations."""
    unnamed = TokenInstance(f"a@x{STREAMS.index(name)}")
    return st.builds(instance, letters, st.just(name), st.integers(0, 3)) | st.just(unnamed)


def steps_of(name):
    ends = instances_of(name)
    return st.builds(EvaluationLink, st.just(LinkTypeNode(name)), ends, ends)


instances = names.flatmap(instances_of)
leaves = st.one_of(
    letters.map(Token),
    instances,
    names.map(LinkTypeNode),
    st.builds(TokenLink, instances, letters.map(Token)),
    names.flatmap(steps_of),
)
terms = st.recursive(
    leaves,
    lambda inner: st.builds(
        lambda kind, out: kind(*out),
        st.sampled_from([ListLink, SetLink]),
        st.lists(inner, max_size=5),
    ),
    max_leaves=5,
)
picks = st.integers(0, 1000)


@pytest.fixture(autouse=True)
def _free_memory_at_once(monkeypatch):
    monkeypatch.setattr(positions, "_FEWEST_TO_FREE", 0)
    monkeypatch.setattr(store, "_FEWEST_TO_GIVE_BACK", 0)


class Machine(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.space, self.model, self.parents, self.handles = AtomSpace(), Model(), [], []
        self.bystanders, self.slices = [], []

    def pick(self, number):
        key = sorted(self.model, key=repr)[number % len(self.model)]
        atom = self.space[term_of(key)]
        self.handles.append((atom, key))
        return key, atom

    @rule(term=terms, route=st.sampled_from(["term", "single", "bulk"]))
    def add(self, term, route):
        space, kind = self.space, term.type
        if route == "term" or (kind.is_link and not term.out):
            atom = space.add(term)
        elif not kind.is_link:
            single = route == "single"
            atom = (
                space.add_node(kind, term.name)
                if single
                else space.add_nodes(kind, [term.name] * 2)[1]
            )
        elif route == "single":
            atom = space.add_link(kind, [space.add(member) for member in term.out])
        else:
            atom = space.add_links(kind, *([member] * 2 for member in term.out))[1]
        self.model.add(term)
        assert atom == term and hash(atom) == hash(term) and str(atom) == str(term)

    @precondition(lambda self: self.handles)
    @rule(number=picks)
    def link_an_old_handle(self, number):
        atom, key = self.handles[number % len(self.handles)]
        self.space.add_link(ListLink, [atom, atom])
        self.model.add(ListLink(term_of(key), term_of(key)))

    @precondition(lambda self: self.model)
    @rule(number=picks, by=st.integers(0, 3), bulk=st.booleans())
    def increment(self, number, by, bulk):
        key, atom = self.pick(number)
        if bulk:
            atoms = self.space.atoms()
            atoms[[list(atoms).index(atom)] * 2].increment(by)
        else:
            atom.increment(by), atom.increment(by)
        self.model[key][0] += 2 * by

    @precondition(lambda self: self.model)
    @rule(number=picks, name=st.sampled_from("kj"), value=st.integers(0, 1))
    def set_value(self, number, name, value):
        key, atom = self.pick(number)
        atom.values[name] = self.model[key][1][name] = value

    @precondition(lambda self: self.model)
    @rule(number=picks, recursive=st.booleans())
    def remove(self, number, recursive):
        key, atom = self.pick(number)
        if self.model.holders(key) and not recursive:
            with refused(ValueError, "recursive=True"):
                self.space.remove(atom)
            return
        spellers = self.model.spellers(key)
        try:
            self.space.remove(atom, recursive)
        except AtomeseError:
            assert not recursive and any(map(self.model.holders, spellers))
            return
        for each in spellers:  # One that has no TokenLink to the token goes only if it is computed.
            if ("TokenLink", (each, key)) in self.model or term_of(each) not in self.space:
                self.model.remove(each)
        self.model.remove(key)

    @rule(name=names, text=texts)
    def add_stream(self, name, text):
        after = copy.deepcopy(self.model)
        after.extend(name, text, None, 0)
        if not text:
            after[("LinkTypeNode", name)][1][EMPTY] = "Token"
        read = after.read(name)
        in_use = self.model.has_stream(name) or self.model.holders(("LinkTypeNode", name))
        if in_use or read is None or len(read[0]) != len(text):
            with refused(ValueError):
                self.space.add_stream(text, name)
        else:
            self.space.add_stream(text, name)
            self.model = after

    @rule(name=names, text=texts)
    def append(self, name, text):
        if not self.model.has_stream(name) or (read := self.model.read(name)) is None:
            with refused():
                self.space.stream(name).append(text)
            return
        path, after = read[0], copy.deepcopy(self.model)
        index = max(len(path), int(path[-1][1].partition(":")[2] or -1) + 1) if path else 0
        after.extend(name, text, term_of(path[-1]) if path else None, index)
        if (longer := after.read(name)) is None or len(longer[0]) != len(path) + len(text):
            with refused(ValueError):
                self.space.stream(name).append(text)
        else:
            self.space.stream(name).append(text)
            self.model = after

    @rule(name=names, end=st.sampled_from([0, -1]), text=texts)
    def slide(self, name, end, text):
        if self.model.has_stream(name) and (read := self.model.read(name)) and read[0]:
            part = self.space.stream(name)[1:]
            self.slices.append((part, part.tokens()))
            self.handles += zip(part, read[0][1:], strict=True)
            self.space.remove(term_of(read[0][end]), recursive=True)
            self.model.remove(read[0][end])
            self.append(name, text)

    @rule(name=names)
    def remove_stream(self, name):
        if self.model.has_stream(name):
            own = {("LinkTypeNode", name), *self.model.named(name).union(*self.model.steps(name))}
            self.handles += [(self.space[term_of(key)], key) for key in sorted(own)]
            self.space.remove_stream(name, recursive=True)
            tokens = {k[1][1] for k in self.model if k[0] == "TokenLink" and k[1][0] in own}
            for key in own:
                self.model.remove(key)
            for token in tokens:
                if self.model[token] == [0, {}] and not self.model.holders(token):
                    self.model.remove(token)

    @rule(timed=st.booleans(), removed=st.integers(1, 3))
    def leave_no_trace(self, timed, removed):
        space, words = self.space, ["secret-0", "secret-1", "secret-2", "public"]
        stream = space.add_stream(words, "log", level=Word, times=range(4) if timed else None)
        space.remove([*stream[:removed], *map(Word, words[:removed])], recursive=True)
        for saved in (pickle.dumps(space), pickle.dumps(space.copy())):
            assert [word.encode() in saved for word in words] == [i >= removed for i in range(4)]
        space.remove_stream("log")

    @rule(term=terms, text=texts, ending=st.sampled_from(["discard", "drop", "stay open"]))
    def try_beside(self, term, text, ending):
        """Write to another frame of the same parent, or of this space if it is no frame."""
        parent, model = self.parents[-1] if self.parents else (self.space, self.model)
        frame, model = parent.frame(), copy.deepcopy(model)
        atom = frame.add(term)
        model.add(term)
        if text:
            frame.add_stream(text, "beside")
            model.extend("beside", text, None, 0)
        atom.incoming()
        if ending != "drop":
            self.handles.append((atom, plain(term)))
            self.bystanders.append((frame, model))
        if ending == "discard":
            frame.discard()
            if not self.parents and not parent._store._frames:
                assert parent._store._table.size == frame._store._lasting  # As when it was made.

    @rule(term=terms, name=names, text=texts, number=picks)
    def fail_halfway(self, term, name, text, number):
        @writing
        def work(space):
            space.add(term).increment(7)
            space.atoms().increment(2)
            space.add(term).values["k"] = 9
            space.streams[name].append(text) if name in space.streams else space.add_stream(
                text, name
            )
            space.remove(space.atoms()[number % len(space)], recursive=True)
            raise KeyboardInterrupt

        try:
            work(self.space)
        except (KeyboardInterrupt, AtomeseError):
            assert not any(frame._store.closed for frame, _ in self.bystanders)
            return
        raise AssertionError("the write did not fail")

    @precondition(lambda self: not self.parents)
    @rule(how=st.sampled_from(["copy", "pickle", "merge"]))
    def replace_by_twin(self, how):
        if how == "merge":
            (twin := AtomSpace()).merge(self.space)
        else:
            twin = self.space.copy() if how == "copy" else pickle.loads(pickle.dumps(self.space))
        self.space = twin

    @rule(others=st.lists(terms, max_size=2), name=names, text=texts)
    def merge(self, others, name, text):
        other, after = AtomSpace(), copy.deepcopy(self.model)
        other.add_stream(text, name)
        for term in others:
            other.add(term).increment()
        try:
            self.space.merge(other)
        except AtomeseError:
            assert any(self.model.has_stream(n) or self.model.named(n) for n in other.streams)
            return
        for atom in other:
            entry = after.add(atom)
            entry[0] += atom.count
            entry[1].update(atom.values)
        self.model = after

    @precondition(lambda self: len(self.parents) < 2)
    @rule()
    def open_frame(self):
        self.parents.append((self.space, copy.deepcopy(self.model)))
        self.space = self.space.frame()

    @precondition(lambda self: self.parents)
    @rule(keep=st.booleans())
    def end_frame(self, keep):
        parent, before = self.parents.pop()
        changes, both = self.space.changes(), before.keys() & self.model.keys()
        added, removed = set(map(plain, changes.added)), set(map(plain, changes.removed))
        assert (added, removed) == (self.model.keys() - both, before.keys() - both)
        for part, changed in enumerate((changes.recounted, changes.revalued)):
            assert set(map(plain, changed)) == {
                k for k in both if before[k][part] != self.model[k][part]
            }
        self.space.keep() if keep else self.space.discard()
        self.space, self.model = parent, self.model if keep else before

    @rule(term=terms)
    def look_up(self, term):
        assert (term in self.space) == (plain(term) in self.model)

    @invariant()
    def atoms_agree(self):
        self.bystanders = [each for each in self.bystanders[-2:] if not each[0]._store.closed]
        for space, model in [*self.parents, *self.bystanders, (self.space, self.model)]:
            assert len(space) == len(model)
            assert {plain(atom): [atom.count, dict(atom.values)] for atom in space} == model
        assert all(plain(atom) == key for atom, key in self.handles[-8:])

    @invariant()
    def slices_keep_their_tokens_or_are_refused(self):
        for part, tokens in self.slices[-2:]:
            with suppress(AtomeseError):
                assert part.tokens() == tokens

    @precondition(lambda self: self.model)
    @rule(position=st.integers(0, 4), kind=st.sampled_from([ListLink, TokenLink, EvaluationLink]))
    def incoming_sets_agree(self, position, kind):
        for atom in self.space:
            holders = self.model.holders(key := plain(atom))
            assert sorted(map(plain, atom.incoming()), key=repr) == sorted(holders, key=repr)
            assert set(map(plain, atom.incoming(kind))) == {k for k in holders if k[0] == kind.name}
            placed = {k for k in holders if term_of(key) in term_of(k).out[position : position + 1]}
            assert sorted(map(plain, atom.incoming(position=position)), key=repr) == sorted(
                placed, key=repr
            )

    @invariant()
    def streams_agree(self):
        assert set(self.space.streams) == set(filter(self.model.has_stream, STREAMS))
        reads = {name: self.model.read(name) for name in self.space.streams}
        for name, read in reads.items():
            if read is None:
                with refused(ValueError, "gap|fork|cycle"):
                    self.space.stream(name)
            else:
                stream = self.space.stream(name)
                assert (list(map(plain, stream)), stream.tokens()) == read
                assert [stream.index(stream[i]) for i in range(len(stream))] == list(
                    range(len(stream))
                )
        if reads and all(reads.values()):
            wanted = {
                (n, i) for n, read in reads.items() for i, t in enumerate(read[1]) if t == "a"
            }
            hits = self.space.occurrences("a")
            assert {(hit.stream.name, hit.position) for hit in hits} == wanted


TestAgainstModel = pytest.mark.slow(Machine.TestCase)
TestAgainstModel.settings = settings(max_examples=120, stateful_step_count=40)
