"""Starts two ranks with multiprocessing's spawn, each with real queues. It runs in the rig."""
import ctypes
import multiprocessing
import os
import shutil
import signal
import sys


def run_rank(rank, progress_folder):
    library = os.path.join(os.path.dirname(shutil.which("python-job")), "libjob-queues.so")
    ctypes.CDLL(library).job_queues_start(rank, f"{progress_folder}/{rank}".encode())
    signal.pause()


if __name__ == "__main__":
    for number in range(2):
        multiprocessing.get_context("spawn").Process(target=run_rank,
                                                     args=(number, sys.argv[1])).start()
