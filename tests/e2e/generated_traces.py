"""Seeded request traces for `simulate`, so that a plain clone can check the policies' targets.

`steady` and `bursty` have roughly the rates and sizes of the two Azure traces in docs/governor.md.
The others show that a policy is not tuned to those. To write one out:
    python3 tests/e2e/generated_traces.py steady > steady.csv
Every draw comes from random(), whose sequence for a seed is the same in all versions of Python.
"""
import math
import random
import statistics
import sys

DURATION_S = 1200


def draw_gap(source, mean):
    """An exponentially distributed time, as between independent arrivals."""
    return -mean * math.log(1 - source.random())


def draw_tokens(source, median, sigma, most):
    """A log-normally distributed count from 1 to `most`."""
    logarithm = statistics.NormalDist(math.log(median), sigma).inv_cdf(source.random())
    return min(max(round(math.exp(logarithm)), 1), most)


def steady(source):
    """Like a chat service: five requests a second, with long answers."""
    now = 0.0
    while now < DURATION_S:
        yield now, draw_tokens(source, 900, 0.7, 8000), draw_tokens(source, 200, 0.7, 1000)
        now += draw_gap(source, 0.2)


def bursty(source):
    """Like code completion: bursts of long prompts with short answers, and silence between."""
    now = 0.0
    while now < DURATION_S:
        burst_end = now + draw_gap(source, 20)
        while now < burst_end:
            yield now, draw_tokens(source, 1400, 1.0, 7500), draw_tokens(source, 16, 0.9, 1000)
            now += draw_gap(source, 0.1)
        now += draw_gap(source, 45)


def long_prompts(source):
    """Like summarising documents: a request every few seconds, with a long prompt."""
    now = 0.0
    while now < 3 * DURATION_S:
        yield now, draw_tokens(source, 8000, 0.6, 32000), draw_tokens(source, 100, 0.7, 1000)
        now += draw_gap(source, 5)


def ramp(source):
    """Like a working day: the load rises tenfold to near the GPU's capacity, and falls again."""
    now = 0.0
    while now < DURATION_S:
        yield now, draw_tokens(source, 900, 0.7, 8000), draw_tokens(source, 100, 0.7, 1000)
        now += draw_gap(source, 1 / (0.8 + 7.2 * math.sin(math.pi * now / DURATION_S) ** 2))


def shift(source):
    """Like a service that gets a new customer: short prompts for a long time, then long ones."""
    now = 0.0
    while now < DURATION_S:
        median = 200 if now < DURATION_S / 2 else 4000
        yield now, draw_tokens(source, median, 0.5, 16000), draw_tokens(source, 60, 0.7, 1000)
        now += draw_gap(source, 0.7)


SHAPES = {shape.__name__: shape for shape in (steady, bursty, long_prompts, ramp, shift)}


def trace_csv(name, seed=1):
    """The trace `name`, which is a key of SHAPES, as the text of a CSV file."""
    rows = SHAPES[name](random.Random(seed))
    return "arrival_s,input_tokens,output_tokens\n" + "".join(
        f"{time:.6f},{prompt},{answer}\n" for time, prompt, answer in rows)


if __name__ == "__main__":
    sys.stdout.write(trace_csv(sys.argv[1]))
