"""The map as a web page, in a real browser."""

import os
import shutil
import subprocess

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
    assert "Most linked to\nenrich-contacts by 2\nfetch-page by 2" in text_once(browser, "library")
    browser.find_element("link text", "tables").click()
    text_once(browser, "tables")
    browser.find_element("link text", "extract-tables").click()
    page = text_once(browser, "extract-tables")
    assert "extract-tables depends_on check-table read from prose, tables/extract-tables/SKILL.md:" in page
    assert "Run `check-table` on the result." in page
    browser.back()
    assert "check-table" in text_once(browser, "tables")
    browser.find_element("id", "find").send_keys("pick-pal")
    assert "pick-palette" in text_once(browser, "1 found")
    assert browser.get_log("browser") == []


def choose(browser, label, option):
    browser.find_element("xpath", f"//label[starts-with(., '{label}')]//option[. = '{option}']").click()


def test_the_flow_has_files_on_its_arrows_and_a_plan_through_it(browser, example, tmp_path):
    Library.open(example.parent / "roofing").export("html", tmp_path / "map.html")
    browser.get((tmp_path / "map.html").as_uri())
    browser.find_element("link text", "Flow").click()
    assert "3 skills, 2 arrows" in text_once(browser, "Flow")
    texts = browser.find_elements("css selector", "svg text")
    order = ["survey-roof", "roof-survey.md", "make-estimate", "estimate.json", "send-letter"]
    assert [each.text for each in sorted(texts, key=lambda each: each.rect["x"])] == order
    choose(browser, "Plan", "office/estimate.json")
    browser.find_element("xpath", "//h2[. = 'In the whole flow']")
    planned = [each.text for each in browser.find_elements("css selector", ".skill.planned")]
    assert planned == ["[0] survey-roof", "[1] make-estimate", "survey-roof", "make-estimate"]
    browser.find_elements("css selector", "svg a")[1].click()
    assert "site/roof-survey.md from survey-roof" in text_once(browser, "make-estimate")
    assert browser.get_log("browser") == []


def test_a_path_follows_the_filter_and_a_diff_is_listed(browser, make_library, cli, tmp_path):
    root = make_library({"a": "depends-on: b", "b": "", "c": "similar-to: b", "d": ""})
    for words in ("init -q", "add .", "-c user.name=a -c user.email=a@example.org commit -qm start"):
        subprocess.run(["git", *words.split()], cwd=root, check=True)
    make_library({"d": "depends-on: a"})
    assert cli("export", tmp_path / "map.html", "--since", "HEAD", "-L", root).status == 0
    assert cli("export", tmp_path / "map.dot", "--since", "HEAD", "-L", root).status == 2
    browser.get((tmp_path / "map.html").as_uri())
    browser.find_element("link text", "Changes").click()
    page = text_once(browser, "Changes since HEAD")
    assert "edited d" in page and "added d depends_on a" in page
    browser.find_element("link text", "a").click()
    browser.find_element("link text", "Find a path from here").click()
    choose(browser, "to", "c")
    page = text_once(browser, "Path 2 steps")
    assert page.index("a depends_on b") < page.index("similar_to")
    browser.find_element("tag name", "summary").click()
    browser.find_element("xpath", "//label[. = 'similar_to']").click()
    text_once(browser, "Path No chain")
    assert browser.get_log("browser") == []


def test_markup_in_the_flow_stays_text(browser, make_library, tmp_path):
    contracts = {"odd/contract.yaml": 'outputs: {x: "<i>"}', "chart/contract.yaml": 'inputs: {x: "<i>"}'}
    files = {"odd/SKILL.md": "---\nname: odd<b>\ndescription: Odd.\n---\n", **contracts}
    Library.open(make_library({"chart": ""}, files)).export("html", tmp_path / "map.html")
    browser.get((tmp_path / "map.html").as_uri() + "#flow")
    assert {each.text for each in browser.find_elements("css selector", "svg text")} == {"odd<b>", "<i>", "chart"}
    assert browser.execute_script("return document.querySelectorAll('b, i').length") == 0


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
