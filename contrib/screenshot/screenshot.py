"""Draws the picture at the top of README.md from the real program. `make screenshot` runs this.

It starts `gputop-qos --demo` in a tmux server of its own, suspends the first offline job, waits
until the latency chart shows the effect, and draws the screen into a PNG file. Rich decodes the
screen's colours and Pillow draws it. A PNG looks the same everywhere, whereas the text in an SVG
would depend on the reader's fonts.
"""
from __future__ import annotations

import argparse
import contextlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Callable, Iterator

from PIL import Image, ImageDraw, ImageFont
from rich.ansi import AnsiDecoder
from rich.cells import cell_len
from rich.color import blend_rgb
from rich.console import Console
from rich.style import Style
from rich.terminal_theme import TerminalTheme

COLUMNS, ROWS = 100, 33
# The default latency window is as long as the demo's hold, so its figures would still include the
# slow requests from before the hold.
DEMO_OPTIONS = ("--demo", "--window", "10s")
TIMEOUT_SECONDS = 180
# The latency chart shades each column during which offline work was held with this character.
HELD_SHADE = "░"

# Pillow looks for these in the system's font folders.
REGULAR_FONT, BOLD_FONT = "DejaVuSansMono.ttf", "DejaVuSansMono-Bold.ttf"
# Sizes are in pixels, and twice the size at which a page shows them, so that text stays sharp.
FONT_SIZE, CELL_WIDTH, CELL_HEIGHT, BASELINE, MARGIN = 26, 16, 32, 25, 20
THEME = TerminalTheme(
    background=(24, 26, 32), foreground=(215, 218, 224),
    normal=[(24, 26, 32), (240, 98, 108), (130, 200, 110), (232, 192, 100),
            (90, 160, 245), (200, 125, 225), (80, 190, 205), (215, 218, 224)])

# The block characters from one eighth of a cell's height to all of it.
BARS = "▁▂▃▄▅▆▇█"

Rgb = tuple[int, int, int]


class ScreenshotError(Exception):
    """A failure that is reported in one message, without a traceback."""


class Tmux:
    """The commands that this script sends to its private tmux server."""

    def __init__(self, socket: Path) -> None:
        self._socket = socket

    def run(self, *command: str) -> str:
        # The user's locale and NO_COLOR must not change the picture.
        environment = {"PATH": os.environ.get("PATH", os.defpath), "LANG": "C.UTF-8", "TZ": "UTC"}
        result = subprocess.run(["tmux", "-u", "-S", str(self._socket), "-f", os.devnull, *command],
                                env=environment, capture_output=True, encoding="utf-8")
        if result.returncode:
            raise ScreenshotError(f"tmux {command[0]} failed, perhaps because the program ended: "
                                  f"{result.stderr.strip()}")
        return result.stdout

    def wait_for_screen(self, condition: Callable[[str], object], what: str) -> str:
        """Returns the first screen, with its colour codes, whose text meets the condition."""
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while True:
            screen = self.run("capture-pane", "-p", "-e", "-N")
            text = "\n".join(line.plain for line in AnsiDecoder().decode(screen))
            if condition(text):
                return screen
            if time.monotonic() > deadline:
                raise ScreenshotError(f"waited {TIMEOUT_SECONDS} s for {what}; the screen:\n{text}")
            time.sleep(0.1)


@contextlib.contextmanager
def run_demo(program: Path) -> Iterator[Tmux]:
    """Runs the demo in tmux, and ends both when the block ends."""
    with tempfile.TemporaryDirectory(prefix="gputop-screenshot.") as folder:
        tmux = Tmux(Path(folder, "socket"))
        try:
            tmux.run("set", "-g", "status", "off", ";",
                     "new-session", "-d", "-x", str(COLUMNS), "-y", str(ROWS),
                     "env", "TERM=tmux-256color", str(program), *DEMO_OPTIONS)
            yield tmux
        finally:
            with contextlib.suppress(ScreenshotError):
                tmux.run("kill-server")


def count_chart_columns(screen: str, marks: str) -> int:
    """Counts the latency chart's columns from the first one with any of those marks to the end."""
    return max((len(row.rstrip()) for row in re.findall(f"┤.*?([{marks}].*)", screen)), default=0)


def capture_held_screen(program: Path, running_columns: int, held_columns: int) -> str:
    """Presses Down and s, and returns the screen once the chart shows both sides of the hold."""
    with run_demo(program) as tmux:
        tmux.wait_for_screen(lambda text: count_chart_columns(text, BARS) >= running_columns,
                             "the latency chart to fill")
        tmux.run("send-keys", "Down")
        tmux.wait_for_screen(lambda text: "s Suspend" in text, "an offline job to be selected")
        tmux.run("send-keys", "s")
        return tmux.wait_for_screen(
            lambda text: "HELD" in text and re.search(r"offline held p50 \d", text)
            and count_chart_columns(text, HELD_SHADE) >= held_columns,
            "the hold to show in the latency chart")


def resolve_colors(style: Style) -> tuple[Rgb, Rgb]:
    """Returns the foreground and the background with which a terminal shows that style."""
    foreground = style.color.get_truecolor(THEME) if style.color else THEME.foreground_color
    background = (style.bgcolor.get_truecolor(THEME, foreground=False) if style.bgcolor
                  else THEME.background_color)
    if style.reverse:
        foreground, background = background, foreground
    if style.dim:
        foreground = blend_rgb(foreground, background, 0.4)
    return foreground, background


def load_font(name: str) -> ImageFont.FreeTypeFont:
    try:
        return ImageFont.truetype(name, FONT_SIZE)
    except OSError:
        raise ScreenshotError(f"the font {name} is missing; run 'make deps'") from None


def draw_screen(screen: str) -> Image.Image:
    """Draws text with colour codes on a grid of cells, as a terminal would."""
    regular, bold = load_font(REGULAR_FONT), load_font(BOLD_FONT)
    size = (COLUMNS * CELL_WIDTH + 2 * MARGIN, ROWS * CELL_HEIGHT + 2 * MARGIN)
    image = Image.new("RGB", size, THEME.background_color)
    canvas, console = ImageDraw.Draw(image), Console()
    for row, line in enumerate(AnsiDecoder().decode(screen)):
        left, top = MARGIN, MARGIN + row * CELL_HEIGHT
        for offset, character in enumerate(line.plain):
            style = line.get_style_at_offset(console, offset)
            foreground, background = resolve_colors(style)
            right, bottom = left + cell_len(character) * CELL_WIDTH - 1, top + CELL_HEIGHT - 1
            canvas.rectangle((left, top, right, bottom), fill=background)
            # A font's blocks do not fill the cell exactly, which would leave seams in the charts.
            if character in BARS:
                height = CELL_HEIGHT * (BARS.index(character) + 1) // len(BARS)
                canvas.rectangle((left, bottom + 1 - height, right, bottom), fill=foreground)
            else:
                canvas.text((left, top + BASELINE), character, fill=foreground, anchor="ls",
                            font=bold if style.bold else regular)
            left = right + 1
    return image


def main() -> None:
    parser = argparse.ArgumentParser(description="Draws gputop-qos --demo during a hold.")
    parser.add_argument("program", type=Path, help="the gputop-qos to run")
    parser.add_argument("output", type=Path, help="the PNG file to write")
    # The chart gains a column each second. The defaults fill it, and stop before the console
    # warns that the hold is about to end.
    parser.add_argument("--running-columns", type=int, default=74, metavar="N",
                        help="chart columns to wait for before the hold (default: %(default)s)")
    parser.add_argument("--held-columns", type=int, default=17, metavar="N",
                        help="chart columns to wait for during the hold (default: %(default)s)")
    arguments = parser.parse_args()
    try:
        if not shutil.which("tmux"):
            raise ScreenshotError("tmux is missing; run 'make deps'")
        if not arguments.program.is_file():
            raise ScreenshotError(f"there is no {arguments.program}; run 'make'")
        screen = capture_held_screen(arguments.program.absolute(), arguments.running_columns,
                                     arguments.held_columns)
        # A palette of 256 colours keeps the file small.
        draw_screen(screen).quantize().save(arguments.output, "PNG", optimize=True)
    except (ScreenshotError, OSError) as error:
        sys.exit(f"screenshot: {error}")


if __name__ == "__main__":
    main()
