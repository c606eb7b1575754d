"""A real cluster of two worker processes, on this machine only."""

import os
import signal
import socket
import time

import pytest
from click.testing import CliRunner
from helpers import content, refused

from atomese import AtomSpace, Token, Word, observe_files
from atomese.cli import main
from atomese.statistics.counting import corpora, reading
from atomese.statistics.counting import workers as cluster

distributed = pytest.importorskip("distributed")

pytestmark = pytest.mark.slow

HERE = "127.0.0.1"


def local_cluster(tmp_path_factory):
    no_dashboard = {"dashboard": False, "dashboard_address": f"{HERE}:0"}
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, processes=True, host=HERE, dashboard_address=None,
            scheduler_kwargs=no_dashboard, local_directory=str(tmp_path_factory.mktemp("dask")),
        ) as started,
        distributed.Client(started, set_as_default=False) as connected,
    ):  # fmt: skip
        yield connected


client = pytest.fixture(local_cluster, scope="module", name="client")
# A killed worker is not always replaced, so those tests share no cluster.
own_client = pytest.fixture(local_cluster, name="own_client")


def assert_nothing_is_left(client):
    deadline = time.monotonic() + 20
    while client.cluster.scheduler.tasks and time.monotonic() < deadline:
        time.sleep(0.02)
    assert not client.cluster.scheduler.tasks


@pytest.mark.parametrize("level, chunk_size", [(Token, 300), (Word, 200), (Token, None)])
def test_a_cluster_counts_as_one_process_does(
    client, book, small_chunks, monkeypatch, level, chunk_size
):
    monkeypatch.setattr(cluster, "_FAN", 3)  # Several rounds of exchange.
    options = {"order": 5, "min_count": 2, "level": level, "window": 3}
    found = observe_files(book, client=client, chunk_size=chunk_size, **options)
    wanted = observe_files(book, **options)
    assert content(found) == content(wanted) and found.settings == wanted.settings
    assert_nothing_is_left(client)


def test_an_unreadable_file_is_named(client, book, tmp_path, small_chunks):
    (bad := tmp_path / "bad.txt").write_bytes(b"caf\xe9")
    with refused(ValueError, "bad.txt"):
        observe_files([book, bad], client=client, chunk_size=500)
    assert_nothing_is_left(client)


def test_a_failed_task_is_an_error(client, book, monkeypatch):
    monkeypatch.setattr(cluster, "count_packed", divmod)
    with refused(OSError, "cluster could not finish.*divmod"):
        observe_files(book, client=client)
    assert_nothing_is_left(client)


def test_a_closed_client_is_refused(client, book):
    with distributed.Client(client.scheduler.address, set_as_default=False) as other:
        pass
    with refused(ValueError, "closed"):
        observe_files(book, client=other)


def count(book, output, address):
    arguments = ["count", str(book), "-o", str(output), "--order", "3", "--scheduler", address]
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def test_the_command_line_reaches_a_scheduler(client, book, tmp_path):
    assert count(book, tmp_path / "counts", client.scheduler.address).exit_code == 0
    assert content(AtomSpace.load(tmp_path / "counts")) == content(observe_files(book, 3))


def test_an_absent_scheduler_is_named(book, tmp_path, monkeypatch):
    monkeypatch.setattr("atomese.cli.count._CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind((HERE, 0))
        address = f"tcp://{HERE}:{deaf.getsockname()[1]}"
        result = count(book, tmp_path / "counts", address)
    assert result.exit_code == 1 and f"cannot reach a dask scheduler at {address}" in result.stderr


@pytest.mark.parametrize(
    "module, step, call", [(reading, "add_tokens", 45), (corpora, "add_ngrams_of_nodes", 0)]
)
def test_a_worker_may_be_killed_mid_run(
    own_client, book, small_chunks, monkeypatch, module, step, call
):
    client, wanted = own_client, observe_files(book, 5, 2, window=2)
    client.wait_for_workers(2, timeout=60)
    pids, work, calls = client.run(os.getpid), getattr(module, step), iter(range(10**6))
    lost = []

    def killing(*arguments):
        if next(calls) == call:
            address, keys = max(client.has_what().items(), key=lambda held: len(held[1]))
            lost.extend(keys)
            os.kill(pids[address], getattr(signal, "SIGKILL", signal.SIGTERM))
        return work(*arguments)

    monkeypatch.setattr(cluster, "_FAN", 3)
    monkeypatch.setattr(module, step, killing)
    found = observe_files(book, 5, 2, client, window=2, chunk_size=300)
    assert lost and content(found) == content(wanted)
