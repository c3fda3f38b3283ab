import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import hyperea
from hyperea.results.match_result import Candidates
from tests.matching.samples import generate_graphs, get_link_set

MARKUP = "</script><img src=x onerror=\"document.title='run'\"><!--"


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not path:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def open_report(browser):
    page, errors = browser.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    page.on(
        "request", lambda request: request.url.startswith(("file:", "blob:")) or errors.append(request.url)
    )

    def open_page(path):
        page.goto(Path(path).absolute().as_uri())
        return page

    yield open_page
    page.close()
    assert errors == []


def test_decisions_made_on_the_page_apply_to_the_next_run(open_report):
    graphs, gold = generate_graphs(600, 0.7)
    hyperea.align(*graphs).report("report.html", gold)
    page = open_report("report.html")
    assert page.locator("#histogram rect").count() == 20 and page.locator("#curve polyline").count() == 2
    assert page.locator("#predicates tr").count() > 10
    chosen = {}
    for button, status in (("Accept", "not linked"), ("Reject", "inferred")):
        page.fill("#search", status)
        row = page.locator("#links tr").first
        chosen[button] = tuple(row.locator("small").all_inner_texts()[:2])
        row.get_by_role("button", name=button).click()
    page.fill("#search", chosen["Accept"][0])
    assert page.locator("#links [aria-pressed=true]").all_inner_texts() == ["Accept"]
    with page.expect_download() as download:
        page.click("#download")
    download.value.save_as("decisions.csv")
    for options in ({}, {"rejected": "decisions.csv"}):
        links = get_link_set(hyperea.align(*graphs, "decisions.csv", threshold=0, **options))
        assert chosen["Accept"] in links and chosen["Reject"] not in links


def test_markup_stays_text_and_odd_identifiers_survive_the_download(open_report):
    from tests.matching.samples import SOURCE_TABLE, TARGET_TABLE

    left = SOURCE_TABLE.assign(id=['=A1,"x"', *SOURCE_TABLE.id[1:]], name=[MARKUP, *SOURCE_TABLE.name[1:]])
    right = TARGET_TABLE.assign(name=[MARKUP, *TARGET_TABLE.name[1:]])
    hyperea.align(left, right, [(left.id[0], "b1")]).report("report.html")
    page = open_report("report.html")
    row = page.locator("#links tr").first
    assert MARKUP in row.inner_text() and "contradicted seed" in row.inner_text()
    assert page.locator("img").count() == 0 and page.title() == "hyperea alignment report"
    row.get_by_role("button", name="Reject").click()
    with page.expect_download() as download:
        page.click("#download")
    download.value.save_as("decisions.csv")
    assert "'=A1" in Path("decisions.csv").read_text()
    assert (left.id[0], "b0") in get_link_set(
        hyperea.align(left, right, [(left.id[0], "b1")], rejected="decisions.csv")
    )


def test_the_page_stays_small_for_100000_uncertain_links(open_report):
    alignment = hyperea.align(*generate_graphs(200, 1)[0], threshold=0)
    old = alignment.result.candidates
    rows = np.sort(np.resize(np.flatnonzero(alignment.result.candidates.probabilities > 0.5), 100_000))
    many = Candidates(
        old.sources[rows],
        old.targets[rows],
        np.full(len(rows), 0.7),
        old.origins[rows],
        old.feature_values[:, rows],
        old.feature_contributions[:, rows],
    )
    large = replace(alignment, result=replace(alignment.result, candidates=many)).with_threshold(
        0.5, top_k=len(rows)
    )
    large.report("report.html")
    page = open_report("report.html")
    assert Path("report.html").stat().st_size < 3_000_000 and page.locator("#links tr").count() == 50
    assert "2,000 of 100,000" in page.inner_text("#scope")
    page.click("#next")
    assert page.inner_text("#page") == "51–100 of 2,000"
