"""An entrant and their teacher, in Chromium: league.py ENTRANT_LINK TEACHER_LINK."""

import sys
from pathlib import Path

from playwright.sync_api import expect
from visiting import chromium, expect_refusals, look, open_page

ENTRANT, TEACHER = sys.argv[1:3]
BOTS = Path(__file__).parent.parent / "tests/league/bots"
HOSTILE = "<img src=x onerror=console.error('ran')>.py"


def upload(page, name, bot):
    file = {"name": name, "mimeType": "text/plain", "buffer": (BOTS / bot).read_bytes()}
    page.get_by_label("Your bot").set_input_files(file)
    page.get_by_role("button", name="Upload").click()


def hand_in(page):
    expect(page.get_by_role("heading", name="Hand in, as Ada Lovelace")).to_be_visible()
    expect(page.locator("nav.tabs a")).to_have_text(["League"])
    assert "token" not in page.url
    upload(page, "mine.py", "quirky.py")
    expect(page.locator("#upload-1 .badge")).to_have_text("passed")
    own = page.locator("#league-board tr.own")
    expect(own.locator("td").first).to_have_text("2")
    expect(page.locator("#league-board .landmark")).to_have_count(3)
    upload(page, HOSTILE, "crashing.py")
    expect(page.locator("#upload-2 pre")).to_contain_text("lost in <b>")
    expect(page.locator("#upload-2 .name")).to_have_text(f"2. {HOSTILE}")
    expect(page.locator("#upload-1")).to_contain_text("This one counts")
    look(page, "league-entrant")
    page.get_by_role("link", name="Feedback").click()
    expect(page.locator("#mistakes figure")).to_have_count(4)
    look(page, "league-feedback")
    page.go_back()
    upload(page, "mine.py", "flawless.py")
    expect(own.locator("td").first).to_have_text("1")
    expect(page.locator("#league-state")).to_contain_text("100 of 100")


def mark(page):
    page.get_by_role("link", name="League").click()
    bob = page.locator("#entry-bob-noyce")
    bob.get_by_role("button").click()
    page.get_by_label("Their own deadline").fill("next week")
    page.keyboard.press("Enter")
    expect(page.locator("#deadline-error")).to_contain_text("is no date and time")
    expect_refusals(422)
    page.get_by_role("button", name="Make a new link").click()
    expect(page.locator("#link")).to_contain_text("/login?token=cake_")
    look(page, "league-person")
    page.get_by_label("Their own deadline").fill("2020-01-31 17:00")
    page.keyboard.press("Enter")
    expect(bob.locator(".badge")).to_have_text(["passed", "late"])
    page.get_by_role("button", name="Play the final now").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the marks").click()
    marks = download.value.path().read_text()
    assert "ada-lovelace,Ada Lovelace,,ada@uni.example,ok,100.0,no,mine.py" in marks
    look(page, "league-teacher")
    page.once("dialog", lambda question: question.accept())
    page.get_by_role("button", name="Close the marking").click()
    expect(page.locator("#class")).to_contain_text("The marking is closed")


with chromium() as browser:
    entrant = open_page(browser, ENTRANT)
    hand_in(entrant)
    mark(open_page(browser, TEACHER))
    expect(entrant.locator("#league-state")).to_contain_text("your mark in the final")
    expect(entrant.locator("#secret")).to_contain_text("The secret is 0001")
