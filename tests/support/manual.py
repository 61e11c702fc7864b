"""The examples in the man pages."""
import re

from .paths import TOP


def displays(page):
    text = (TOP / "man" / page).read_text().replace("\\e", "\\")
    return [line or block for line, block in
            re.findall(r"^\.Dl (.*?)$|^\.Bd -literal[^\n]*\n(.*?)^\.Ed", text, re.M | re.S)]


def display_with(page, text):
    found, = [display for display in displays(page) if text in display]
    return found
