"""Writes the history of a full node, for the test of its size and the benchmark of `report`."""
import json
from datetime import datetime, timedelta

START = datetime(2026, 3, 1)
MINUTES_A_DAY = 24 * 60


def stamp(minute):
    return (START + timedelta(minutes=minute)).isoformat(timespec="milliseconds") + "Z"


def service(number, is_missing):
    return {
        "name": f"vllm@{number}.service", "measured_ms": 60000,
        "missed_ms": 30000 * is_missing, "missed_from_ms": 30000 if is_missing else None,
        "missed_to_ms": 0 if is_missing else None,
        "objectives": [{"source": f"http://127.0.0.1:800{number}/metrics", "metric": metric,
                        "objective": "p99<300ms", "requests": 2400, "within": 2388.12345678,
                        "worst_ms": 287.123456789} for metric in ("ttft", "tpot")],
    }


def job(number):
    return {"job": f"slurm:{880000 + number}", "user": f"researcher{number % 20}",
            "name": "python3", "pid": 1000000 + number, "governed_ms": 60000,
            "holds": [{"by": "governor", "kind": "governor", "held_ms": 30000}]}


def line(minute, duration_ms=0, host=None, services=(), jobs=(), events=()):
    return json.dumps({"history": 1, "time": stamp(minute), "duration_ms": duration_ms,
                       "host": host, "simulated": False, "services": services, "jobs": jobs,
                       "events": events}, separators=(",", ":")) + "\n"


def full_minute(minute):
    """8 services, which miss in every hour; 8 jobs, which last an hour; and two events."""
    event = {"time": stamp(minute), "level": "info", "kind": "governor-summary", "pid": None,
             "text": "the governor made 1234 toggles of 1.2 ms on average in the last 60 s; "
                     "offline work kept 50% of the time"}
    summary = line(minute, 60000, "gpu-node-017", [service(n, minute % 60 == 0) for n in range(8)],
                   [job((minute - 1) // 60 * 8 + n) for n in range(8)])
    return summary + 2 * line(minute, events=[event])


def write_days(path, days):
    """Writes the files of that many days, and returns their size in bytes."""
    size = 0
    for day in range(days):
        file = path if day == days - 1 else path.with_name(f"{path.name}.{day + 1:06}")
        size += file.write_text("".join(full_minute(day * MINUTES_A_DAY + minute + 1)
                                        for minute in range(MINUTES_A_DAY)))
    return size
