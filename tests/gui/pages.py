"""What a user does on the page, each step waited for."""

import pytest

import chaid

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=120_000)  # the first fit may have to compile


def settle(page):
    page.locator("main[aria-busy=false]").wait_for()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()
    settle(page)


def choose(page, name, label):
    page.get_by_role("combobox", name=name, exact=True).select_option(label=label)
    settle(page)


def enter(page, name, text):
    settle(page)
    page.get_by_role("textbox", name=name, exact=True).fill(text)
    page.keyboard.press("Enter")
    settle(page)


def segments(page):
    return page.locator(".segments tbody tr")


def card(page, node):
    return page.locator(f'.node[data-node="{node}"]')


def saved(folder):
    return chaid.load_study(folder / "wave1.chaid")
