"""The explorer in a real Chromium. These tests are skipped unless it and its driver are on PATH."""

import shutil

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

from atomese import AtomSpace, ConceptNode, ListLink, Word, observe
from atomese.explorer.page import explore

HOSTILE = ["</script><img/src=x>", "<!--<script>", "$x$", "{{script}}", "&amp;", "\\1", "__proto__"]
LINES = ["the cat sat on the mat", "the dog sat", "中国人民", "a" * 300]


@pytest.fixture(scope="module")
def chromium():
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
    driver = shutil.which("chromedriver")
    if not program or not driver:
        pytest.skip("chromium and chromedriver are not both on PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    # The sandbox cannot start as root in a container. The page needs no host name to resolve.
    for flag in ("--headless", "--no-sandbox", "--host-resolver-rules=MAP * ~NOTFOUND"):
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        yield browser


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    space, path = AtomSpace(), tmp_path_factory.mktemp("explorer") / "page.html"
    observe(space, space.add_streams(LINES), order=3)
    words = [*HOSTILE, "a\u200bb", "w" * 150]
    observe(space, space.add_stream(words, HOSTILE[0], level=Word), order=2)
    huge = space.add(ListLink(ConceptNode("huge"), ConceptNode("")))
    huge.count, huge.values[HOSTILE[0]] = 2**63 - 1, HOSTILE[1]
    explore(space, path, title=HOSTILE[0])
    return path.as_uri()


@pytest.fixture
def page(chromium, address):
    resize(chromium, 1200)
    chromium.get(address)
    yield chromium
    assert chromium.get_log("browser") == []


def resize(page, width):
    metrics = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    page.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)


def texts(page, selector):
    script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)"
    return page.execute_script(script, selector)


def press(page, *keys):
    ActionChains(page, duration=0).send_keys(*keys).perform()


def arrive(page, heading):
    WebDriverWait(page, 10, 0.02).until(lambda _: texts(page, "h1") == [heading])


def visit(page, name):
    press(page, "/", name, Keys.ENTER)
    arrive(page, name)


def test_the_summary_has_a_sample_and_fetches_nothing(page):
    assert "No atom is left out." in texts(page, "section p")
    assert "the␣cat␣sat␣on␣the␣mat" in texts(page, ".sample")
    bars = "return [...document.querySelectorAll('.symbol i')].map((e) => e.offsetHeight)"
    before = page.execute_script(bars)
    page.find_element("css selector", ".controls select").send_keys(Keys.UP)
    assert max(before) > 20 and page.execute_script(bars) != before
    assert page.execute_script("return performance.getEntriesByType('resource')") == []


def test_the_keyboard_alone_finds_a_token_and_follows_links(page):
    visit(page, "at")
    assert texts(page, ".figures b")[:3] == ["4", "3", "1"]
    assert texts(page, ".backward tbody tr")[0].startswith("s2")
    assert texts(page, ".quote mark") == ["at"] * 4
    press(page, Keys.TAB, Keys.ENTER)
    arrive(page, "s")
    press(page, "/", "中", Keys.DOWN, Keys.DOWN, Keys.DOWN, Keys.UP, Keys.ENTER)
    arrive(page, "中国")
    page.back()
    arrive(page, "s")
    press(page, "/", "nowhere")
    assert texts(page, "#status") == ["Nothing matches."]


def test_incoming_links_click_through_and_counts_are_exact(page):
    visit(page, "huge")
    page.find_element("link text", "ListLink").click()
    arrive(page, "(ListLink huge (empty))")
    assert texts(page, ".figures b")[0] == f"{2**63 - 1:,}"
    assert texts(page, ".facts td")[-2:] == HOSTILE[:2]


def test_long_lists_unfold(page):
    visit(page, "a")
    before = len(texts(page, ".links tr"))
    page.find_elements("css selector", "main button")[-1].click()
    assert len(texts(page, ".links tr")) == before + 100


def test_tokens_stay_text(page):
    assert page.title == HOSTILE[0]
    visit(page, "at")  # The summary's heading is the first name, so waiting for it proves nothing.
    for name in HOSTILE:
        visit(page, name)
        assert texts(page, ".quote mark") == [name]
    assert texts(page, ".forward a") == ["a\\u{200b}b"]
    assert len(texts(page, "script")) == 2 and not texts(page, "img")


def test_nothing_overflows_a_phone(page):
    resize(page, 340)
    overflow = "return document.documentElement.scrollWidth - document.documentElement.clientWidth"
    assert page.execute_script(overflow) == 0
    for name in ("t", "w" * 150):
        press(page, "/", name[:3], Keys.ENTER)
        arrive(page, name)
        assert page.execute_script(overflow) == 0
