#!/usr/bin/python3 -IS
"""A GPU job as Python programs are written: signal handlers, and a main thread in Thread.join().

Python runs handlers only on the main thread, and only if the signal wakes that thread. The options
and the printed letters are habit-job's. argparse would double the time that a start takes.
"""
import ctypes
import os
import signal
import sys
import threading

USAGE = "usage: python-job [--gpus INDEX] [--name NAME] [--checkpoint] --progress FILE"


def parse_arguments():
    options = {"--gpus": "0", "--name": "python-job", "--progress": None, "--checkpoint": False}
    words = iter(sys.argv[1:])
    for word in words:
        if word not in options:
            sys.exit(USAGE)
        options[word] = word == "--checkpoint" or next(words, None)
    if None in options.values():
        sys.exit(USAGE)
    return options


def main():
    options = parse_arguments()
    queues = ctypes.CDLL(os.path.join(os.path.dirname(__file__), "libjob-queues.so"))

    def take_checkpoint(*_):
        queues.job_queues_run_packet()
        os.write(1, b"c")

    def shut_down(*_):
        signal.signal(signal.SIGTERM, signal.SIG_IGN)  # a repeat must not cut the checkpoint short
        if options["--checkpoint"]:
            take_checkpoint()
        queues.job_queues_stop()
        os._exit(0)

    def train():
        queues.job_queues_start(int(options["--gpus"]), os.fsencode(options["--progress"]))
        os.write(1, b"r")
        threading.Event().wait()

    with open("/proc/self/comm", "wb") as name:
        name.write(os.fsencode(options["--name"]))
    signal.signal(signal.SIGTERM, shut_down)
    signal.signal(signal.SIGUSR1, take_checkpoint)
    worker = threading.Thread(target=train)
    worker.start()
    worker.join()


if __name__ == "__main__":
    main()
