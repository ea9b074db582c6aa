"""Prints the empty tasks a second that Celery does on the broker in BASELINE_BROKER.

Two worker processes, late acknowledgements, publisher confirms, and 50 tasks in flight. A task
carries 256 bytes and a result 1 KiB, which Celery does not write to disk.
"""

import os
import subprocess
import sys
import time
from collections import deque
from pathlib import Path
from typing import Any

import celery  # type: ignore[import-not-found]

TASKS = 3000
WINDOW = 50
JOB = "j" * 256

app = celery.Celery("baseline", broker=os.environ["BASELINE_BROKER"], backend="rpc://")
app.conf.update(
    task_acks_late=True,
    task_default_queue="celery_baseline",
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    broker_transport_options={"confirm_publish": True},
)


def answer(_job: str) -> str:
    return "r" * 1024


task = app.task(name="answer")(answer)


def tasks_a_second() -> float:
    task.delay(JOB).get(timeout=60)  # The worker is up.
    pending: deque[Any] = deque()
    began = time.perf_counter()
    for _ in range(TASKS):
        pending.append(task.delay(JOB))
        if len(pending) >= WINDOW:
            pending.popleft().get(timeout=30)
    for result in pending:
        result.get(timeout=30)
    return TASKS / (time.perf_counter() - began)


def main() -> None:
    command = "-B -m celery -q -A celery_baseline worker -c 2 -l ERROR"
    quiet = "--without-gossip --without-mingle --without-heartbeat"
    worker = subprocess.Popen(
        [sys.executable, *command.split(), *quiet.split()],
        cwd=Path(__file__).parent,
        stdout=subprocess.DEVNULL,
    )
    try:
        print(tasks_a_second())
    finally:
        worker.terminate()
        worker.wait(timeout=30)


if __name__ == "__main__":
    main()
