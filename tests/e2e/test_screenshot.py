"""Checks the script behind `make screenshot`, which draws the picture in README.md."""
import sys

from PIL import Image

from support import TOP

SCRIPT = (sys.executable, TOP / "contrib/screenshot/screenshot.py")


def test_the_demo_is_drawn_in_colour_at_the_size_of_the_committed_picture(gputop, host, tmp_path):
    path = tmp_path / "demo.png"
    host.run(*SCRIPT, gputop.path, path, "--running-columns", 1, "--held-columns", 1)
    with Image.open(path) as drawn, Image.open(TOP / "docs/demo.png") as committed:
        assert drawn.size == committed.size
        colours = [rgb for _, rgb in drawn.convert("RGB").getcolors()]
    for channel in range(3):
        assert any(rgb[channel] - min(rgb) > 100 and rgb[channel] == max(rgb) for rgb in colours)


def test_a_program_that_ends_early_is_reported_and_no_picture_is_written(host, tmp_path):
    path = tmp_path / "demo.png"
    assert "the program ended" in host.run(*SCRIPT, "/bin/false", path, status=1).stderr
    assert not path.exists()
