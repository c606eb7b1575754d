"""What the explorer page costs to write and to open, for a small space and one of 10M atoms.

Give a corpus of a few million characters, or none for generated text. Opening is timed in
Chromium, from navigation to the first frame, if `chromium` and `chromedriver` are on PATH.
"""

import shutil
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np
from selenium import webdriver

from atomese import AtomSpace, explore, observe, read_corpus

SIZES = (100_000, 10_000_000)
FIRST_FRAME = "requestAnimationFrame(() => setTimeout(() => arguments[0](performance.now())))"
SEARCH = """
const query = document.getElementById("query"), start = performance.now();
query.value = "e";
query.dispatchEvent(new Event("input"));
document.body.offsetHeight;
return performance.now() - start;
"""


def generated_lines():
    chance, letters = np.random.default_rng(0), list("etaoinshrdlucmfwypvbgk")
    words = np.array(["".join(chance.choice(letters, n)) for n in chance.integers(2, 9, 20_000)])
    return [" ".join(words[row % len(words)]) for row in chance.zipf(1.1, (40_000, 12))]


def in_browser(page):
    """Return the median milliseconds to open the page, and to search it."""
    program, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not program or not driver:
        return "–", "–"
    options = webdriver.ChromeOptions()
    options.binary_location = program
    options.add_argument("--headless")
    options.add_argument("--no-sandbox")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        runs = []
        for _ in range(5):
            browser.get("about:blank")
            browser.get(page.as_uri())
            runs.append((browser.execute_async_script(FIRST_FRAME), browser.execute_script(SEARCH)))
    return [f"{median(column):.0f}" for column in zip(*runs, strict=True)]


lines = read_corpus(sys.argv[1:], unit="paragraph") if sys.argv[1:] else generated_lines()
space, done = AtomSpace(), 0
print("| Atoms | Write, s | Page, MB | Open, ms | Search, ms |\n|---|---|---|---|---|")
with tempfile.TemporaryDirectory() as folder:
    page = Path(folder, "page.html")
    for size in SIZES:
        while len(space) < size and done < len(lines):
            batch = lines[done : (done := done + done // 20 + 10)]
            observe(space, batch, order=7)
            space.add_streams(batch)
        if size == SIZES[0]:
            explore(space, page)  # Compiles the kernels.
        start = time.perf_counter()
        explore(space, page)
        seconds, megabytes = time.perf_counter() - start, page.stat().st_size / 1e6
        opening, searching = in_browser(page)
        print(f"| {len(space):,} | {seconds:.1f} | {megabytes:.1f} | {opening} | {searching} |")
