"""The page, in a real browser."""

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait
from served import TOY_DETECTOR, command

from fairseq_irony import Detector

pytestmark = pytest.mark.xdist_group("serving")
MARKUP = "<img src=x onerror=\"document.title='ran'\"> I hate <b>bills</b>."
LINES = ["I hate it when my plans get ruined.", "", "🙃🙃 It came today. I hate rain 🌧.", MARKUP, "12345"]
DROP = """
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([arguments[1]], arguments[0]));
    document.getElementById("drop").dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
"""


class Page:
    def __init__(self, driver):
        self.driver = driver

    def __getitem__(self, name):
        return self.driver.find_element(By.ID, name)

    def texts(self, selector):
        script = "return Array.from(document.querySelectorAll(arguments[0]), (found) => found.textContent)"
        return self.driver.execute_script(script, selector)

    def wait(self, condition):
        WebDriverWait(self.driver, 60, poll_frequency=0.1).until(lambda _: condition())

    def paste(self, text):
        self.driver.execute_cdp_cmd("Input.insertText", {"text": text})

    def press(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()

    def tab_to(self, selector):
        for _ in range(20):
            self.press(Keys.TAB)
            if self.driver.execute_script("return document.activeElement.matches(arguments[0])", selector):
                return
        pytest.fail(f"Tab does not reach {selector}")


@pytest.fixture
def page(browser, url):
    """On a phone's width."""
    screen = {"width": 340, "height": 700, "deviceScaleFactor": 1, "mobile": True}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
    browser.get(url)
    opened = Page(browser)
    opened.wait(opened["rewriting"].is_displayed)
    yield opened

    assert not browser.find_elements(By.CSS_SELECTOR, "img, b"), "a user's text became markup"
    assert browser.execute_script("return document.documentElement.scrollWidth") <= screen["width"]
    fetched = browser.execute_script("return performance.getEntriesByType('resource').map((entry) => entry.name)")
    assert {address.startswith(f"{url}/") for address in fetched} == {True}


def test_text_is_shaded_rewritten_and_copied_by_keyboard(page, bundled):
    page.paste("\n".join(LINES))
    page.wait(page["legend"].is_displayed)
    by_line = zip(LINES, Detector.load(TOY_DETECTOR).sentences(LINES), strict=True)
    wanted = [(line[start:end], p) for line, sentences in by_line for start, end, p in sentences]
    assert page.texts(".source") == list(filter(None, LINES))
    assert page.texts("mark") == [text for text, _ in wanted]
    colours = [
        mark.value_of_css_property("background-color") for mark in page.driver.find_elements(By.TAG_NAME, "mark")
    ]
    opacities = [float(colour.rstrip(")").split()[-1]) for colour in colours]
    assert opacities == pytest.approx([p for _, p in wanted], abs=0.01)

    page.tab_to("#force")
    page.press(Keys.SPACE)
    page.tab_to(".rewrite")
    page.press(Keys.ENTER)
    page.wait(page["outcome"].is_displayed)
    results = bundled.explain(LINES, force=True, nbest=3)
    assert page["result"].get_property("value").split("\n") == [result.text for result in results]
    assert "not prose" in page.texts("li:last-child .reason")[0]

    # Without what was removed a diff is its rewrite, and without what was added it is the source.
    offered = [(line, text) for line, r in zip(LINES, results, strict=True) for text, _ in r.candidates if text != line]
    without = """return Array.from(document.querySelectorAll(".diff"), (diff) => ["INS", "DEL"].map((tag) =>
        Array.from(diff.childNodes, (node) => node.tagName === tag ? "" : node.textContent).join("")))"""
    assert list(map(tuple, page.driver.execute_script(without))) == offered
    assert "plans" not in "".join(page.texts("del, ins"))

    page.tab_to("[type=radio]")
    page.press(Keys.ARROW_DOWN)
    second = [*(text for text, _ in results[0].candidates), LINES[0]][1]
    page.tab_to("#copy")
    page.press(Keys.ENTER)
    page.wait(lambda: page["copied"].text == "Copied.")
    page["text"].send_keys(Keys.CONTROL, "a", "v")
    assert page["text"].get_property("value").split("\n") == [second, *(result.text for result in results[1:])]
    assert not page["outcome"].is_displayed()

    page.driver.find_element(By.XPATH, "//button[.='Make it literal']").click()
    page.wait(page["outcome"].is_displayed)
    pasted = page["text"].get_property("value").split("\n")
    literal = bundled.explain(pasted, "literal", force=True, nbest=3)
    assert page["result"].get_property("value").split("\n") == [result.text for result in literal]


def test_a_dropped_table_comes_back(page, tmp_path):
    page.driver.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(tmp_path)})
    table = "<b>id</b>,review\n1,Oh great. More rain.\n"
    Select(page["task"]).select_by_visible_text("Detect")
    page.driver.execute_script(DROP, "my.reviews.csv", table)
    page.wait(lambda: "no column 'text' among ['<b>id</b>', 'review']" in page["table-status"].text)

    page["column"].clear()
    page["column"].send_keys("review", Keys.ENTER)
    page.wait(page["download"].is_displayed)
    page.tab_to("#download")
    page.press(Keys.ENTER)
    saved = tmp_path / "my.reviews-detected.csv"
    page.wait(lambda: saved.exists() and saved.stat().st_size)
    assert saved.read_text() == command(
        "detect", "--column", "review", "--model", TOY_DETECTOR, lines=table.splitlines()
    )
