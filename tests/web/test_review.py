"""The review pages in a real browser, and what becomes of verdicts."""

import io
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import openpyxl
import pytest
from playwright.sync_api import expect

import toy
from services import HEADER, judge, served, translated
from termloom import convert_glossary
from termloom.web.review.examples import Examples
from termloom.web.review.ranking import LastReview, Ranking, Selection
from termloom_data.glossary.entries import Sense
from termloom_data.glossary.reviewed import ReviewedGlossary
from termloom_data.memory.choosing import Entry
from termloom_data.memory.index import write_memory
from termloom_data.text.languages import Languages

SENTENCE = "Anna opens the old file"
MARKUP = "<img src=x onerror=alert(1)>"


class Reviewer:
    """A page that is worked by its keys."""

    def __init__(self, page):
        self.page = page

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        self.page.locator("body[aria-busy=false]").wait_for()

    def enter(self, key, *fields):
        self.press(key)
        for text, after in zip(fields, [*["Tab"] * (len(fields) - 1), "Enter"], strict=True):
            self.page.keyboard.insert_text(text)
            self.press(after)

    @property
    def term(self):
        return self.page.inner_text("#source")

    @property
    def sense(self):
        return self.page.inner_text("#senses > [aria-current] h3")


@pytest.fixture
def reviewer(project, browser):
    page, requests, errors = browser.new_page(viewport={"width": 768, "height": 1024}), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(project.url)
    (reviewer := Reviewer(page)).press()
    yield reviewer
    assert page.evaluate("document.documentElement.scrollWidth") <= 768
    page.close()
    assert all(url.startswith(project.url) for url in requests)
    assert not errors


def rows(project):
    return [tuple(line.split("\t")[:3]) for line in project.review.read_text().splitlines()[1:]]


def test_each_verdict_is_one_key_and_can_be_undone(reviewer, project):
    page, expected = reviewer.page, []
    first = page.locator("#senses .example").first
    source, target = first.locator("mark").all_inner_texts()
    assert (source, target) == (reviewer.term, toy.WORDS[reviewer.term])
    assert page.locator("#senses > li").first.locator(".example").count() == 3
    start = reviewer.term
    for key, status in (("a", "approved"), ("r", "rejected"), ("f", "forbidden")):
        expected.append((reviewer.term, reviewer.sense, status))
        reviewer.press(key)
    skipped = reviewer.term
    reviewer.press("s")
    expected += [(reviewer.term, reviewer.sense, "rejected"), (reviewer.term, "Besser", "approved")]
    reviewer.enter("c", "Besser")
    expected.append((reviewer.term, reviewer.term, "do-not-translate"))
    reviewer.press("d")
    expected.append((reviewer.term, "", "rejected"))
    reviewer.press("x")
    assert rows(project) == expected
    assert skipped not in [source for source, *_ in expected]
    assert "5 approved" in page.inner_text("#progress-text")  # Two are the termbase's.
    reviewer.press(*"uuuuuu")
    assert (project.review.read_text(), reviewer.term) == (HEADER, start)


def test_searching_adding_trying_and_approving_many(reviewer, project):
    page = reviewer.page
    reviewer.enter("/", "MUNCHEN")
    assert reviewer.term == "Munich"
    reviewer.enter("n", "file", MARKUP)
    assert (reviewer.term, reviewer.sense) == ("file", MARKUP)
    reviewer.press("u")
    reviewer.enter("t", f"{MARKUP} Peter sends the green invoice.")
    assert "invoice → Rechnung" in page.inner_text("#tried")
    assert "% match" in page.inner_text("#tried")
    assert "Rechnung" in page.inner_text("#tried .translation")
    assert page.locator("main img, dialog img, aside img").count() == 0
    reviewer.press("Escape")
    reviewer.enter("/", "green")
    listed = page.locator("#queue b").all_inner_texts()
    reviewer.press("b")
    page.locator("#bulk-terms input").first.uncheck()
    page.click("#bulk-ticked")
    reviewer.press()
    assert [source for source, *_ in rows(project)] == listed[1:] != []
    unlabelled = "[...document.querySelectorAll('input, select')].filter(field => !field.labels.length).length"
    assert page.evaluate(unlabelled) == 0


def test_a_second_reviewer_is_not_overwritten(reviewer, project):
    term, sense = reviewer.term, reviewer.sense
    following = project.get("/review/terms").json()["terms"][1]
    judge(project, "reject", term, sense)
    judge(project, "approve", following["source"], following["target"])
    reviewer.press("a")
    assert "Someone else" in reviewer.page.inner_text("#said")
    assert rows(project)[0] == (term, sense, "rejected")
    assert len(rows(project)) == 2
    reviewer.press("s")
    assert reviewer.term not in (term, following["source"])


def test_verdicts_that_an_editor_overwrote_can_be_written_again(reviewer, project):
    judged = (reviewer.term, reviewer.sense, "approved")
    reviewer.press("a")
    project.review.write_text(f"{HEADER}parcel\tPaket\tapproved\n")
    expect(reviewer.page.locator("#dropped")).to_contain_text("has removed 1 verdict", timeout=30_000)
    reviewer.page.click("#restore")
    reviewer.press()
    assert rows(project) == [("parcel", "Paket", "approved"), judged]


def test_a_page_of_another_origin_gets_nothing(project, literal, browser):
    page = browser.new_page()
    page.route("**/other", lambda route: route.fulfill(body="<p>Another site", content_type="text/html"))
    page.goto(f"{literal.url}/other")
    with page.expect_navigation() as navigation:
        fields = "<input name=action value=reject-term><input name=source value=file>"
        form = f"<form method=post action={project.url}/review/verdict>{fields}</form>"
        page.evaluate("form => { document.body.innerHTML = form; document.querySelector('form').submit() }", form)
    assert (navigation.value.status, project.review.read_text()) == (403, HEADER)
    page.close()


def test_a_verdict_and_an_edit_by_hand_reach_the_next_translation(project):
    written = judge(project, "correct", "file", "Datei", correction="Liste").json()["written"]
    assert "Liste" in translated(project, SENTENCE)
    project.post("/review/undo", json={"written": written}).raise_for_status()
    assert "Datei" in translated(project, SENTENCE)
    project.review.write_text(f"{HEADER}file\tKarte")
    assert "Karte" in translated(project, SENTENCE)

    project.review.write_text(broken := f"{HEADER}file\tKarte\nmap\tKarte\tmaybe\n")
    refused = judge(project, "approve", "key", "Taste")
    assert (refused.status_code, "review.tsv, line 3" in refused.json()["message"]) == (409, True)
    assert (project.review.read_text(), "Karte" in translated(project, SENTENCE)) == (broken, True)


def test_do_not_translate_and_an_approval_replace_each_other(project):
    def senses(*verdict):
        term = judge(project, *verdict).json()["term"]
        return {sense["target"]: sense["status"] for sense in term["senses"]}

    assert senses("approve", "file", "Datei") == {"Datei": "approved"}
    assert senses("do-not-translate", "file") == {"Datei": "rejected", "file": "do-not-translate"}
    assert "file" in translated(project, SENTENCE)
    assert senses("approve", "file", "Datei") == {"Datei": "approved", "file": "rejected"}
    assert set(senses("reject-term", "files").values()) == {"rejected"}
    assert "termbase" in judge(project, "reject", "invoice", "Rechnung").json()["message"]


def test_two_servers_lose_no_verdict_and_a_new_one_has_them_all(project):
    with served(project.folder) as second, ThreadPoolExecutor(4) as pool:
        servers = [project, second]
        done = pool.map(lambda number: judge(servers[number % 2], "approve", f"word{number}", "Wort"), range(20))
        assert {response.status_code for response in done} == {200}
        assert second.get("/review/overview").json()["progress"]["approved"] == 22
    assert len(set(rows(project))) == 20


@pytest.mark.parametrize(("form", "ending"), [("tbx", "tbx"), ("xlsx", "xlsx"), ("deepl", "csv")])
def test_the_approved_glossary_downloads(project, tmp_path, form, ending):
    judge(project, "approve", "file", "Akte")
    (path := tmp_path / f"got.{ending}").write_bytes(
        project.get("/review/download", params={"format": form}).content
    )
    senses = convert_glossary(path, src="en", tgt="de")
    assert {sense.target for sense in senses} == {"Akte", "Rechnung", "<b>fett</b>"}


def test_a_returned_workbook_is_imported(project):
    book = openpyxl.load_workbook(io.BytesIO(project.get("/review/download?format=xlsx&status=mined").content))
    book.active["C2"], book.active["D3"] = "approved", "Besser"
    book.save(returned := io.BytesIO())
    answers = [project.post("/review/import", files={"file": ("a.xlsx", returned.getvalue())}) for _ in range(2)]
    assert [len(answer.json()["written"]) for answer in answers] == [3, 0]
    assert [status for *_, status in rows(project)] == ["approved", "rejected", "approved"]
    refused = project.post("/review/import", files={"file": ("mine.xlsx", b"no workbook")})
    assert "mine.xlsx: this is not a readable workbook" in refused.json()["message"]


def test_a_sense_is_not_shown_by_a_part_of_another(tmp_path):
    pairs = [("Renew the subscription.", "Verlängern Sie das Abonnement."), ("No subscription", "Kein Abo")]
    write_memory(tmp_path / "data" / "memory", [Entry(*pair) for pair in pairs])
    senses = [Sense("subscription", "Abonnement"), Sense("subscription", "Abo")]
    found = Examples(tmp_path, Languages.of("en", "de")).of("subscription", senses)
    assert found[0] == [[["Renew the ", "subscription", "."], ["Verlängern Sie das ", "Abonnement", "."]]]
    assert ["".join(target) for _, target in found[1]] == ["Kein Abo"]


def test_the_queue_starts_with_new_terms_and_then_with_frequent_and_rival_ones(tmp_path):
    counts = {"key": [10], "map": [10, 9], "page": [30], "list": [2]}
    mined = [
        Sense(term, target, "mined", count=count, score=1)
        for term in counts
        for target, count in zip(("Eins", "Zwei"), counts[term], strict=False)
    ]
    ranking = Ranking(ReviewedGlossary(mined, [], Languages.of("en", "de")), {"list"})

    def queue(**selection):
        return [key for _, key in ranking.select(Selection(**selection))]

    assert queue() == ["list", "map", "page", "key"]
    assert queue(order="frequent") == ["page", "map", "key", "list"]
    assert (queue(only="rivals"), queue(only="new"), queue(search="zwei")) == (["map"], ["list"], ["map"])

    stored = Path(__file__).parents[1] / "stored" / "service" / "last-review.json"
    assert LastReview(stored, tmp_path / "earlier", counts).new == {"map"}
    assert LastReview(stored, tmp_path / "later", counts).new == {"page", "list"}
