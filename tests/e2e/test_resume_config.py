"""Tests which forms of `resume` read the configuration file."""


def test_resume_all_does_not_read_the_configuration(gputop, tmp_path):
    broken = tmp_path / "broken.conf"
    broken.write_text("no-such-key = 1\n")
    warning = "going on without the configuration"

    assert warning in gputop("--demo", "--config", broken, "resume", 31533).stderr
    assert warning not in gputop("--demo", "--config", broken, "resume", "--all").stderr
