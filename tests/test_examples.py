"""Every example runs with no arguments, in an empty folder, and reports something."""

import runpy
import sys
from pathlib import Path

import pytest
from matplotlib import pyplot

pytestmark = pytest.mark.slow

EXAMPLES = Path(__file__).parent.parent / "examples"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *arguments])
        runpy.run_path(str(EXAMPLES / name), run_name="__main__")
        return capsys.readouterr().out

    monkeypatch.chdir(tmp_path)
    pyplot.switch_backend("agg")
    yield run
    pyplot.close("all")


@pytest.mark.parametrize("name", sorted(path.name for path in EXAMPLES.glob("*.py")))
def test_example_runs(run, name):
    assert run(name).strip()


def test_books_are_compared_at_the_length_of_the_shortest(run):
    Path("varied.txt").write_text("abacad" * 500)
    Path("longer.txt").write_text("ab" * 1500 + "acadaeafagah")
    table = run("compare_books.py", "varied.txt", "longer.txt", "-n", "1").splitlines()
    rows = {row.split()[0]: row.split()[1:] for row in table if ".txt" in row}
    assert rows["varied.txt"] == ["3,000", "2.00", "2.00"]
    assert rows["longer.txt"][2] == "1.00" and float(rows["longer.txt"][1]) > 2


def test_the_heat_map_finds_the_setting_that_recovers_a_toy_language(run):
    words = ["abc", "def", "ghi", "jkl"]
    lines = [f"{a} {b} {c}" for a in words for b in words for c in words]
    Path("gold.txt").write_text("\n".join(lines))
    assert "Best word F1: 1.000" in run("kolonin_heatmap.py", "gold.txt")
    assert Path("kolonin_heatmap.png").stat().st_size
