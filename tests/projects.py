"""Changing and watching a project in tests of the flows."""

import shutil
import time

import psutil
import yaml

from termloom_data.files import checksum


def edit(folder, section, **changes):
    values = yaml.safe_load((folder / "termloom.yaml").read_text())
    values[section] |= changes
    (folder / "termloom.yaml").write_text(yaml.safe_dump(values))


def encoded(folder, stage):
    """How many pairs the stage has ever computed."""
    import polars as pl

    return sum(len(pl.read_parquet(path)) for path in folder.glob(f".termloom/cache/pairs/{stage}/*/*.parquet"))


def redone(result):
    return {stage for stage, state in result.stages.items() if state != "Cached"}


def weights(folder):
    return checksum(folder / "model" / "model.safetensors")


def outputs(folder):
    return [weights(folder), *(checksum(folder / name) for name in ("glossary.tsv", "scores.json", "report.html"))]


def eventually(condition, seconds=180):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.1)
    return found


def gone(processes):
    def lives(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return not any(map(lives, processes))


def listening(processes):
    """The addresses that they take connections on."""
    return {own.laddr.ip for one in processes for own in one.net_connections() if own.status == psutil.CONN_LISTEN}


def opened(browser, report, folder):
    """The page, with no file beside it. It must ask for nothing else, and fit a phone."""
    alone = shutil.copyfile(report, folder / "alone.html")
    page, requests = browser.new_page(viewport={"width": 400, "height": 800}), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(alone.as_uri())
    assert requests == [alone.as_uri()]
    assert page.evaluate("document.documentElement.scrollWidth") <= 400
    assert page.locator("img").count() == 0
    return page
