import os
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import sync_playwright

from termloom_flows.report.charts import ticks
from termloom_flows.report.samples import mark


def test_the_report_in_a_browser(built, tmp_path):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not chromium and not os.environ.get("CI"):
        pytest.skip("Chromium is not on PATH")
    alone = shutil.copyfile(built.folder / "report.html", tmp_path / "report.html")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(
            viewport={"width": 400, "height": 800}
        )
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(alone.as_uri())
        assert requests == [alone.as_uri()]
        assert "<img src=x onerror=alert(1)>" in page.inner_text("#glossary")
        assert page.locator("img").count() == 0
        assert page.locator("#funnel tr", has_text="low similarity").inner_text().split()[2:] == [
            "−1",
            "−1",
            "400",
        ]
        assert f"{built.scores['methods']['baseline']['mode2']['chrf']:.1f}" in page.inner_text("#scores")
        lines = page.locator("#training polyline").all()
        assert len(lines) == 4
        assert all(line.bounding_box()["width"] > 50 for line in lines)
        assert page.locator("#samples mark").count() > 10
        assert page.evaluate("document.documentElement.scrollWidth") <= 400


@given(st.text("abAB (*", max_size=12), st.lists(st.text("ab(*", max_size=3), max_size=3))
def test_marking_loses_no_text(text, terms):
    parts = mark(text, terms)
    assert "".join(part for part, _ in parts) == text
    assert all((part.lower() in terms) == marked for part, marked in parts)


@given(st.floats(0, 100), st.floats(0, 100))
def test_ticks_cover_the_values(low, span):
    found = ticks(low, low + span)
    assert 2 <= len(found) <= 8
    assert found[0] - 1e-6 <= low <= low + span <= found[-1] + 1e-6
