"""Extracts the examples from the man pages, so that tests can run them as written."""
import re

from .paths import TOP


def displays(page):
    """Returns the text of each literal display (.Dl or .Bd) in that page."""
    text = (TOP / "man" / page).read_text().replace("\\e", "\\")
    return [line or block for line, block in
            re.findall(r"^\.Dl (.*?)$|^\.Bd -literal[^\n]*\n(.*?)^\.Ed", text, re.M | re.S)]


def display_with(page, text):
    """Returns the only display in that page that contains the text."""
    found, = [display for display in displays(page) if text in display]
    return found
