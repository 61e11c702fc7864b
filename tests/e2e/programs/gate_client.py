"""Drives the Python gate client for test_gate_clients.py, with one "VERB COUNT" per input line.

gate_client.c accepts the same lines and drives the C client.
"""
import os
import signal
import sys
import threading

from gputop_qos_gate import Gate

signal.signal(signal.SIGPIPE, signal.SIG_DFL)
gate = Gate()


def stream(count):
    for _ in range(count):
        with gate.request() as request:
            request.first()
            request.token()


def stream_in_threads(count, kept):
    threads = [threading.Thread(target=stream, args=(count,)) for _ in range(4)]
    for thread in threads:
        thread.start()
    for _ in range(10):
        if os.fork() == 0:
            kept.end()
            gate.close()
            os._exit(0)
        assert os.wait()[1] == 0
    for thread in threads:
        thread.join()


for verb, count in map(str.split, sys.stdin):
    if verb == "begin":
        kept = gate.request()
    elif verb == "renew":
        kept.renew()
    elif verb == "end":
        kept.end()
    elif verb == "stream":
        stream(int(count))
    elif verb == "threads":
        stream_in_threads(int(count), kept)
    elif os.fork() != 0:  # The child reads the remaining lines.
        os._exit(os.wait()[1] != 0)
    print("done", flush=True)
