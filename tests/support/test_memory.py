"""The free memory is the least that any limit leaves."""

import subprocess
import sys

import pytest

from atomese.support import memory

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these limits are Linux's")

VERSION_1 = {
    "memory.limit_in_bytes": "1000\n",
    "memory.usage_in_bytes": "700\n",
    "memory.stat": "inactive_file 1\ntotal_inactive_file 50\n",
}
VERSION_2 = {"memory.max": "1000\n", "memory.current": "700\n", "memory.stat": "inactive_file 50\n"}


@pytest.mark.parametrize(
    ("own_groups", "folders"),
    [
        ("0::/\n", {"": VERSION_2}),
        ("0::/pod/box\n", {"pod": VERSION_2, "pod/box": VERSION_2 | {"memory.max": "max\n"}}),
        ("5:cpu:/\n4:memory:/box\n0::/\n", {"memory/box": VERSION_1}),
        ("4:blkio,memory:/docker/unseen\n", {"memory": VERSION_1}),
    ],
)
def test_the_limit_of_a_container_counts(own_groups, folders, tmp_path, monkeypatch):
    monkeypatch.setattr(memory, "_GROUPS", tmp_path)
    monkeypatch.setattr(memory, "_OWN_GROUPS", tmp_path / "cgroup")
    assert memory.free_bytes() > 1000
    (tmp_path / "cgroup").write_text(own_groups)
    for folder, files in folders.items():
        (tmp_path / folder).mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            (tmp_path / folder / name).write_text(text)
    assert memory.free_bytes() == 350


@pytest.mark.slow
@pytest.mark.parametrize(("resource", "used"), [("RLIMIT_DATA", "data"), ("RLIMIT_AS", "vms")])
def test_the_limits_of_the_process_count(resource, used):
    script = f"""
import psutil
from atomese.support.memory import free_bytes
process = psutil.Process()
limit = process.memory_info().{used} + 50_000_000
process.rlimit(psutil.{resource}, (limit, limit))
print(free_bytes())"""
    free = int(subprocess.check_output([sys.executable, "-c", script]))
    assert 30_000_000 < free <= 50_000_000
