"""The explorer in real browsers. Each is skipped unless it and its driver are on PATH."""

import re
import shutil
from itertools import product
from random import Random

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

from atomese import (
    AtomSpace,
    ConceptNode,
    EvaluationLink,
    FreedomTokenizer,
    ListLink,
    MemberLink,
    PredicateNode,
    Word,
    explore,
    learn,
    learn_grammar,
    observe,
)

pytestmark = pytest.mark.slow

HOSTILE = ["</script><img/src=x>", "<!--<script>", "$x$", "{{script}}", "&amp;", "\\1", "__proto__"]
LINES = ["the cat sat on the mat", "the dog sat", "中国人民", "a" * 300]
BOOK = ["I think it is late because I don't sleep.", "It is late, I think.", "Anne is here."]
CHINESE = ["中国", "人民", "银行", "发展", "经济", "世界", "和平", "我们", "喜欢"]
WRAPPED = """The Queen saw the Rabbit, and the rabbit put
down his fan. Harriet saw the Queen's hat near the
rabbit-hole. The Queen put down the hat. Then the
Rabbit saw Harriet. Harriet ran."""
CHINESE_LINES = ["".join(Random(i).choices(CHINESE, k=6)) + "。" for i in range(200)]
DESKTOP, PHONE = 1200, 340


def counts():
    space = AtomSpace()
    observe(space, space.add_streams(LINES), order=3)
    words = [*HOSTILE, "a\u200bb", "w" * 150]
    observe(space, space.add_stream(words, HOSTILE[0], level=Word), order=2)
    huge = space.add(ListLink(ConceptNode("huge"), ConceptNode("")))
    huge.count, huge.values[HOSTILE[0]] = 2**63 - 1, HOSTILE[1]
    return space, {"title": HOSTILE[0]}


def book():
    tokenizer = learn(BOOK)
    tokenizer.space.add_streams(BOOK, source="novel.txt")
    return tokenizer, {"samples": ["It is late."]}


def chinese():
    pick = Random(0).choices
    tokenizer = learn("".join(pick(CHINESE, k=6)) + "。" for _ in range(200))
    return tokenizer, {"samples": ["中国人民。"]}


def order_five():
    observe(space := AtomSpace(), BOOK, order=5)
    return FreedomTokenizer(space), {"samples": ["I think it is late"]}


def order_five_with_text():
    observe(space := AtomSpace(), WRAPPED, order=5)
    return space, {"text": WRAPPED}


def wrapped_book():
    return learn(WRAPPED), {"text": WRAPPED}


def wrapped_grammar():
    tokenizer = learn(WRAPPED)
    sentences = [tokenizer.words(each.lower()) for each in tokenizer.sentences(WRAPPED)]
    return learn_grammar(sentences * 3, n=4), {"text": WRAPPED}


def chinese_with_text():
    return learn(CHINESE_LINES), {"text": CHINESE_LINES}


def chinese_counts():
    observe(space := AtomSpace(), CHINESE_LINES, order=3)
    return space, {"text": CHINESE_LINES}


def pruned():
    observe(space := AtomSpace(), BOOK, order=5, min_count=2)
    return space, {}


def many_words():
    lines = [[f"w{i}"] * (3 if i < 100 else 1) for i in range(3000)]
    observe(space := AtomSpace(), lines, order=1, level=Word)
    return space, {"nodes": 10}


def genes():
    space, gene = AtomSpace(), ConceptNode("gene")
    for i in range(200):
        space.add(EvaluationLink(PredicateNode("binds"), ListLink(gene, ConceptNode(f"g{i}"))))
    space.add(EvaluationLink(PredicateNode("binds"), ListLink(ConceptNode("g0"), gene)))
    space.add(EvaluationLink(PredicateNode("lies in"), gene, ConceptNode("nucleus")))
    space.add(MemberLink(gene, ConceptNode("pathway")))
    return space, {}


def grammar():
    sentences = list(map(list, product(["the", "a"], ["cat", HOSTILE[0]], ["purrs", "barks"])))
    return learn_grammar(sentences * 3, n=3), {"samples": [f"the {HOSTILE[0]} purrs", "purrs a"]}


def integers():
    (space := AtomSpace()).add_streams([[1, 2, 3, 12, 3], [1, 2, 3]], source="signal.csv")
    return space, {}


def start_chromium(program, driver):
    options = webdriver.ChromeOptions()
    # The sandbox cannot start as root in a container. The page needs no host name to resolve.
    for flag in ("--headless", "--no-sandbox", "--host-resolver-rules=MAP * ~NOTFOUND"):
        options.add_argument(flag)
    options.binary_location = program
    return webdriver.Chrome(options, webdriver.ChromeService(driver))


def start_firefox(program, driver):
    options = webdriver.FirefoxOptions()
    options.add_argument("--headless")
    options.set_preference("network.dns.disabled", True)
    options.binary_location, options.enable_bidi = program, True
    return webdriver.Firefox(options, webdriver.FirefoxService(driver))


BROWSERS = {
    "chromium": (["chromium", "chromium-browser"], "chromedriver", start_chromium),
    "firefox": (["firefox-esr", "firefox"], "geckodriver", start_firefox),
}


@pytest.fixture(scope="module", params=BROWSERS)
def browser(request):
    programs, driver, start = BROWSERS[request.param]
    program = next(filter(None, map(shutil.which, programs)), None)
    if not program or not shutil.which(driver):  # Given both paths, Selenium downloads nothing.
        pytest.skip(f"{request.param} and {driver} are not both on PATH")
    with start(program, shutil.which(driver)) as started:
        yield started


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("explorer")


class Page:
    """A page in a browser, with the steps that a reader takes."""

    def __init__(self, browser, path, width):
        self.browser, self.run = browser, browser.execute_script
        size = {"width": width, "height": 600}
        if browser.name == "firefox":
            browser.browsing_context.set_viewport(browser.current_window_handle, size)
        else:
            metrics = size | {"deviceScaleFactor": 1, "mobile": False}
            browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        browser.get(path.as_uri())
        self.run("window.errors = []; addEventListener('error', (e) => errors.push(e.message))")

    def each(self, selector, expression):
        script = f"return [...document.querySelectorAll(arguments[0])].map((e) => {expression})"
        return self.run(script, selector)

    def texts(self, selector):
        return self.each(selector, "e.textContent.trim()")

    def text(self, selector):
        return " ".join(self.texts(selector))

    def click(self, selector, index=0):
        element = self.browser.find_elements("css selector", selector)[index]
        self.run("arguments[0].scrollIntoView({block: 'center', inline: 'center'})", element)
        element.click()

    def press(self, *keys):
        ActionChains(self.browser, duration=0).send_keys(*keys).perform()

    def arrive(self, heading):
        WebDriverWait(self.browser, 10, 0.02).until(lambda _: self.texts("h1") == [heading])

    def visit(self, name):
        self.press("/", name, Keys.ENTER)
        self.arrive(name)

    def search(self, text):
        """Paste a text into the search box, and return the status and the names that are listed."""
        self.run(
            "const box = document.getElementById('query');"
            "box.value = arguments[0]; box.dispatchEvent(new Event('input'))",
            text,
        )
        return self.text("#status"), self.texts("#results a > bdi")


@pytest.fixture
def open_page(browser, folder):
    def open_(build, width=DESKTOP):
        if not (path := folder / f"{build.__name__}.html").exists():
            space, options = build()
            explore(space, path, **options)
        return Page(browser, path, width)

    yield open_
    assert browser.execute_script("return window.errors") == []
    browser.get("about:blank")


def test_a_learned_book_opens_on_plain_words(open_page):
    page = open_page(book)
    assert "novel.txt" in page.text(".lead") and "cut the text into 21 words" in page.text(".lead")
    [shown] = page.each("main", "e.innerText")
    assert not any(jargon in shown for jargon in ("order=", "Tokenizer", "atom", "stream-"))
    assert page.run("return performance.getEntriesByType('resource')") == []
    page.click("main li a")
    page.arrive("think")
    assert page.texts(".quote .quiet") == ["novel.txt, line 1", "novel.txt, line 2"]
    assert "different words after it (forward freedom)" in page.text(".figures")
    assert "MI is the mutual information" in page.text("main")


def test_a_miss_has_its_true_reason_and_the_nearest_thing(open_page):
    page = open_page(order_five)
    status, near = page.search("because")
    assert "cover runs of up to 5 characters" in status and "holds no text" in status
    assert {"becau", "ecaus", "cause"} <= set(near)
    assert page.search("thenk")[1][0] == "think"
    assert "seen 2 times or more" in open_page(pruned).search("Anne")[0]

    page = open_page(many_words)
    assert page.search("w300")[0] == "1 found"  # It has no details, but is listed.
    status, near = page.search("w2999")
    assert "seen 1 time or less" in status and "w299" in near

    page = open_page(book)
    status, near = page.search("it is early")
    assert "does not occur in the text" in status and "it is" in near

    page = open_page(genes)
    page.click("#kind option", page.texts("#kind option").index("PredicateNode"))
    assert "The filter “PredicateNode” hides it" in page.search("nucleus")[0]
    page.click("#status button")
    assert page.texts("#results a > bdi")[0] == "nucleus"


def test_a_counted_word_is_quoted_in_any_case(open_page):
    page = open_page(wrapped_grammar)
    page.visit("queen")
    assert page.texts(".quote mark") == ["Queen", "Queen"]
    assert page.texts(".quote .quiet") == ["text 1", "text 3"]


def test_a_wrapped_phrase_has_its_true_count(open_page):
    page = open_page(wrapped_book)
    page.visit("rabbit put down his")
    assert page.texts(".figures b") == ["1", "1", "1"]
    assert page.texts(".backward a") + page.texts(".forward a") == ["the", "fan"]
    page.visit("put down")
    assert page.texts(".quote mark") == ["put down"] * 2
    for absent in ("putdown", "put dow", "the rabbi t"):
        page.search(absent)
        assert "in the text" not in page.texts("#results a > .quiet")


@pytest.mark.parametrize("build", [chinese_with_text, chinese_counts])
@pytest.mark.parametrize("typed", ["中国人民", "国人民", CHINESE_LINES[0][:6]])
def test_chinese_is_found_however_it_was_cut(open_page, build, typed):
    page = open_page(build)
    count = sum(line.count(typed) for line in CHINESE_LINES)
    page.search(typed)
    assert count and page.texts("#results .number")[0] == str(count)
    page.click("#results a")
    assert page.texts(".figures b")[0] == str(count)
    assert page.texts(".quote mark") == [typed] * min(count, 8)
    assert sum(map(int, page.texts(".forward td:nth-child(3)"))) == count


def test_a_word_longer_than_the_counts_is_answered_from_the_text(open_page):
    page = open_page(order_five_with_text)
    page.visit("Harriet")
    assert page.texts(".figures b") == ["3", "1", "2"]
    assert page.texts(".forward tbody tr") == ["␣2", ".1"]
    assert len(page.texts(".quote")) == 3
    page.visit("put down")
    assert page.texts(".figures b")[0] == "2"


def test_enter_opens_nothing_after_a_miss(open_page):
    page = open_page(wrapped_book)
    page.visit("queen")
    for absent in ("queeen", "quee"):
        page.press("/", absent, Keys.ENTER)
        assert page.texts("h1") == ["queen"] and "does not occur" in page.text("#status")


def test_the_counts_of_a_word_agree(open_page):
    page = open_page(wrapped_book)
    page.visit("rabbit")
    seen = int(page.texts(".figures b")[0])
    assert sum(map(int, re.findall(r"\d+", page.text(".spellings")))) == seen
    assert len(page.texts(".quote")) == seen
    assert "capital inside" not in page.each("main", "e.innerText")[0]


def test_a_class_has_one_size_and_plain_words(open_page):
    page = open_page(wrapped_grammar)
    size = page.texts(".classes td.number")[0]
    name = page.texts(".classes td a")[0]
    page.click(".classes td a")
    page.arrive(name)
    assert page.text(".figures b") == size.split()[0] == str(len(page.texts(".classmates a")))
    assert page.texts("#results .number")[0] == size
    for _ in range(2):
        assert not re.search("Connector|senses/|Link", page.each("#columns", "e.innerText")[0])
        page.visit("queen")


def test_the_search_box_follows_back_and_reload(open_page):
    page = open_page(wrapped_book)

    def assert_shows(name):
        page.arrive(name)
        assert page.each("#query", "e.value") == [name]
        assert page.texts("#results a > bdi")[0] == name

    for name in ("queen", "saw the rabbit", "harriet"):
        page.visit(name)
    page.browser.back()
    assert_shows("saw the rabbit")
    page.browser.refresh()
    page.run("window.errors = []")
    assert_shows("saw the rabbit")
    page.browser.back()
    assert_shows("queen")
    page.click(".backward a")
    assert_shows("the")


def test_text_is_found_as_it_is_written(open_page):
    page = open_page(chinese)
    for typed in ("中国人民", "中国 人民", "中国人民 ", "国人民"):
        assert page.search(typed)[1][0] == "中国 人民"
    page = open_page(book)
    for typed, name in {"don’t": "don't", " Anne ": "anne", "late,": "late ,"}.items():
        status, found = page.search(typed)
        assert status.endswith(" found") and found[0] == name
    assert open_page(order_five).search("is ")[1][:2] == ["is␣", "is"]


def test_what_was_never_counted_comes_last_and_shows_no_count(open_page):
    page = open_page(book)
    page.search("I")
    kinds, numbers = page.texts("#results a > .quiet"), page.texts("#results .number")
    assert (kinds[0], numbers[0]) == ("word", "3")
    first = kinds.index("character")
    assert all(numbers[:first]) and not numbers[first] and "word" not in kinds[first:]
    page.click("#results a", first)
    page.arrive("I")
    assert not page.texts(".figures b") and "never counted" in page.text("main")


def test_a_nodes_neighbours_are_grouped_by_relation(open_page):
    page = open_page(genes)
    page.visit("gene")
    assert page.texts(".relation h3")[0] == "gene binds … (200)"
    assert dict(
        zip(page.texts(".relation h3")[1:], page.texts(".relation ul")[1:], strict=True)
    ) == {
        "… binds gene (1)": "g0",
        "gene lies in … (1)": "nucleus",
        "gene is a member of … (1)": "pathway",
    }
    assert "ListLink" not in page.each("main", "e.innerText")[0]


def test_the_bars_of_a_sample_are_what_made_its_cuts(open_page):
    page = open_page(order_five)
    assert page.texts(".legend li") == [
        "bar: score of the gap",
        "threshold: 0.5",
        "cut by the counts",
    ]
    height = "(e.querySelector('i')?.offsetHeight ?? 0) / e.firstChild.offsetHeight"
    cuts = page.each(".cell", "e.matches('.by-counts')")
    bars = list(zip(page.each(".cell", height), cuts, strict=True))
    assert min(bar for bar, cut in bars if cut) >= max(bar for bar, cut in bars if not cut)
    page.click(".cell", 1)
    assert page.text(".readout").startswith("␣ The gap after it scores")
    page.press(Keys.RIGHT, Keys.RIGHT)
    assert page.text(".readout b") == "h" and "No cut follows it" in page.text(".readout")

    page = open_page(chinese, PHONE)
    assert page.each(".cell", "e.className") == ["cell by-counts", "cell by-rule", "cell"]
    page.click(".cell")
    assert "The next word followed it" in page.text(".readout")
    page.press(Keys.TAB, Keys.ENTER)
    page.arrive("中国")
    page = open_page(book)
    assert page.texts(".legend li") == ["cut by a fixed rule"] and not page.texts(".track")


def test_back_restores_the_rows_the_place_and_the_focus(open_page):
    page = open_page(genes)
    page.visit("gene")
    page.click(".relation button")
    rows, state = (
        page.texts(".neighbours a"),
        "return [scrollY, document.activeElement.textContent]",
    )
    page.run("addEventListener('click', () => { window.leftAt = scrollY }, true)")
    page.click(".neighbours a", 110)
    page.arrive(rows[110])
    page.search("nucleus")
    place = page.run("return leftAt")
    assert place > 0 and page.run("return scrollY") == 0
    page.browser.back()
    page.arrive("gene")
    assert page.texts(".neighbours a") == rows and page.run(state) == [place, rows[110]]
    assert page.texts("#results a > bdi") == ["gene"]
    page.browser.forward()
    page.arrive(rows[110])
    page.browser.refresh()
    page.run("window.errors = []")
    page.browser.back()
    page.arrive("gene")


def test_on_a_phone_the_best_match_is_in_view_and_results_go_on(open_page):
    page = open_page(genes, PHONE)
    assert len(page.search("g")[1]) == 60
    page.click("#results button")
    assert len(page.texts("#results a")) == 160
    assert page.each("#results", "e.scrollLeft")[0] > 0
    page.run("scrollTo(0, 1000)")
    assert page.search("g1")[1][0] == "g1"
    box = page.each("#results a", "e.getBoundingClientRect().toJSON()")[0]
    below = page.each("header", "e.getBoundingClientRect().bottom")[0]
    assert box["left"] >= 0 and box["right"] <= PHONE and below <= box["top"] < 300


def test_a_grammar_shows_its_parses_and_classes(open_page):
    page = open_page(grammar)
    assert page.texts(".parse .token") == ["the", HOSTILE[0], "purrs", "purrs", "a"]
    assert [each.split(",")[0] for each in page.texts("h3")[:2]] == ["accepted", "not accepted"]
    middles = page.each(".parse > div", "e.offsetLeft + e.offsetWidth / 2")
    ends = page.each(".arc", "[e.offsetLeft, e.offsetLeft + e.offsetWidth]")
    assert len(ends) == 3
    assert all(min(abs(end - middle) for middle in middles) < 7 for arc in ends for end in arc)
    described = page.each(".parse", "e.ariaLabel")[0]
    words = page.texts(".parse .token")[:3]
    root = words.index(described.removeprefix("Links: root ").split(", ")[0])
    assert abs(page.each(".root", "e.offsetLeft + e.offsetWidth / 2")[0] - middles[root]) < 2
    arrows = page.each(".arc", "e.matches('.to-start')")[:2]
    assert sum(arrows) == sum(
        f"{words[j]} → {words[i]}" in described for j in (1, 2) for i in range(j)
    )
    name = page.texts(".parse small")[0]
    page.click(".parse small a")
    page.arrive(name)
    assert set(page.texts(".classmates .token")) == {"the", "a"}
    page.visit("purrs")
    assert set(page.texts(".classmates .token")) == {"purrs", "barks"}


def test_streams_of_integers_alone_can_be_browsed(open_page):
    page = open_page(integers)
    assert "signal.csv" in page.text(".lead") and "8 numbers" in page.text(".lead")
    assert page.search("12")[1][0] == "12" and "1 2" not in page.search("12")[1]
    page.visit("1 2")
    assert page.texts(".figures b") == ["2", "0", "1"] and page.texts(".quote mark") == ["1 2"] * 2


def test_the_keyboard_alone_finds_a_token_and_follows_links(open_page):
    page = open_page(counts)
    page.visit("at")
    assert page.texts(".figures b") == ["4", "3", "1"]
    assert page.texts(".backward tbody tr")[0].startswith("s2")
    assert page.texts(".quote mark") == ["at"] * 4
    page.press(Keys.TAB, Keys.ENTER)
    page.arrive("s")
    page.press("/", "中", Keys.DOWN, Keys.DOWN, Keys.DOWN, Keys.UP, Keys.ENTER)
    page.arrive("中国")
    page.browser.back()
    page.arrive("s")


def test_incoming_links_click_through_and_counts_are_exact(open_page):
    page = open_page(counts)
    page.visit("huge")
    page.click(".incoming summary")
    page.click(".incoming a")
    page.arrive("(ListLink huge (empty))")
    assert page.texts(".figures b")[0] == f"{2**63 - 1:,}"
    assert page.texts(".facts td")[-2:] == HOSTILE[:2]


def test_tokens_stay_text(open_page):
    page = open_page(counts)
    assert page.browser.title == HOSTILE[0]
    page.visit("at")  # The summary's heading is the first name, so waiting for it proves nothing.
    for name in HOSTILE:
        page.visit(name)
        assert page.texts(".quote mark") == [name]
    assert page.texts(".forward a") == ["a\\u{200b}b"]
    assert len(page.texts("script")) == 2 and not page.texts("img")


def test_nothing_overflows_a_phone(open_page):
    overflow = "return document.documentElement.scrollWidth - document.documentElement.clientWidth"
    for build, names in {grammar: ["purrs"], genes: ["gene"], counts: ["t", "w" * 150]}.items():
        page = open_page(build, PHONE)
        for name in [None, *names]:
            if name:
                page.search(name)
                page.click("#results a")
                page.arrive(name)
            page.each("details", "e.open = true")
            assert page.run(overflow) == 0
