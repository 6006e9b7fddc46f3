"""The map as a web page, in a real browser."""

import os
import shutil

import pytest

from skilllog import Library

MARKUP = "</script><script>document.title='ran'</script><img src=x onerror=\"document.title='ran'\"><!-- $data"


@pytest.fixture(scope="module")
def browser():
    webdriver = pytest.importorskip("selenium.webdriver")
    if not (driver := shutil.which("chromedriver")):
        pytest.skip("needs chromedriver")
    options = webdriver.ChromeOptions()
    quiet = ("quic", "background-networking", "component-update", "sync", "gpu", "dev-shm-usage")
    as_root = ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    for argument in ("--headless", "--no-first-run", *(f"--disable-{each}" for each in quiet), *as_root):
        options.add_argument(argument)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chrome:
        chrome.implicitly_wait(30)
        yield chrome


def text_once(browser, heading):
    """The page's text, once its heading starts with these words."""
    browser.find_element("xpath", f"//h1[starts-with(., '{heading}')]")
    return browser.find_element("tag name", "body").text


def test_groups_lead_to_parts_and_back(browser, example, cli, tmp_path):
    cli("export", tmp_path / "map.html", "-L", example)
    browser.get((tmp_path / "map.html").as_uri())
    assert "Hubs\nfetch-page needed by" in text_once(browser, "library")
    assert browser.find_elements("css selector", "svg path")
    browser.find_element("link text", "tables").click()
    text_once(browser, "tables")
    browser.find_element("link text", "extract-tables").click()
    page = text_once(browser, "extract-tables")
    assert "check-table depends_on read from prose, tables/extract-tables/SKILL.md:" in page
    assert "Run `check-table` on the result." in page
    browser.back()
    assert "check-table" in text_once(browser, "tables")
    browser.find_element("id", "find").send_keys("pick-pal")
    assert "pick-palette" in text_once(browser, "1 found")
    assert browser.get_log("browser") == []


def test_markup_stays_text_and_nothing_is_fetched(browser, make_library, tmp_path):
    text = f"---\nname: odd<b>\ndescription: |\n  {MARKUP}\n---\n{MARKUP} Run `chart`.\n"
    root = make_library({"chart": ""}, {"odd/SKILL.md": text})
    Library.open(root).export("html", tmp_path / "map.html")
    browser.get((tmp_path / "map.html").as_uri())
    browser.find_element("link text", "odd<b>").click()
    assert text_once(browser, "odd<b>").count(MARKUP) == 3  # the description, the body and the quoted sentence
    assert browser.execute_script("return document.querySelectorAll('img, b, script').length") == 2
    assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0
    assert browser.title == "odd<b> · skilllog map" and browser.get_log("browser") == []


def test_the_page_holds_no_config_and_no_local_path(make_library):
    server = '{"mcpServers": {"db": {"command": "db", "env": {"KEY": "only-for-us"}}}}'
    root = make_library({"chart": ""}, {".mcp.json": server})
    page = Library.open(root).export("html")
    assert "server/db" in page and "only-for-us" not in page and str(root) not in page
