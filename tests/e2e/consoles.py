"""Helps tests whose console may not have its data yet, or has many events to show."""

VIEWS = ("Processes", "Queues", "Hardware", "RDMA", "Latency", "Events")
# At 80x24 only the newest event is shown, and the demo's missed SLO can replace it at any time.
ROOM_FOR_EVENTS = (80, 48)


def open_view(console, name):
    """Opens a view other than the first by its digit.

    A capture's GPUs may come after the first snapshot. That changes the header, which
    Terminal.go_to_view() would take for the effect of its Tab.
    """
    console.wait_for("Quit")
    console.press(str(VIEWS.index(name) + 1))
    console.wait_until(lambda screen: name in screen.split()[:3], f"the {name} view")
