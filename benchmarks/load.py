"""25 annotators and a manager at work in a project of 1,000 captures, while a run works.

python -m benchmarks.load sqlite|postgresql [--seconds 60] [--keep FOLDER]

`sqlite` is `facetry serve`. `postgresql` is what deploy/ describes, through its proxy.
"""

import argparse
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path

import django
import httpx
import numpy as np

from benchmarks.deployment import Deployment
from benchmarks.isolate_cases import print_row
from benchmarks.load_people import Person, Timings, annotate, manage
from benchmarks.server import Server, wait_for
from pipelines.samples.generate import write_sample
from pipelines.samples.options import Size

CAPTURES, PHOTOS, ANNOTATORS = 1000, 100, 25
FROM_MASKS = {"settings": {"masks": "masks"}}
# SAM traces every photo, which outlasts the benchmark.
LONG_RUN = {"settings": {"refine_masks": True}}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("database", choices=["sqlite", "postgresql"])
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--keep", type=Path, help="Keep the generated capture here for next time.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        case = _sample((options.keep or folder) / "amphora")
        site = Server if options.database == "sqlite" else Deployment
        with site(folder, FACETRY_CACHE=str(folder / "embeddings")) as server:
            token = server.add_user("manager")[-1]
            with server.api(token) as api:
                _fill(server, token, api, case)
                _measure(server, api, options.seconds)
            print("Tracebacks in the server's log:", server.log.read_text().count("Traceback"))


def _sample(case: Path) -> Path:
    if not case.exists():
        write_sample(case, "handles", 0, Size(photos=PHOTOS, photo_side=320, faces=12_000))
        shutil.copytree(case / "truth" / "masks", case / "capture" / "masks")
    return case


def _fill(server: Server, token: str, api: httpx.Client, case: Path) -> None:
    """Every capture has a scored result, and truth on its model and half of its photos."""
    push = server.push_command(token, case / "capture")
    subprocess.run(push, env=server.environment, check=True, capture_output=True)
    _finish(api, api.post("/captures/1/runs/isolate", json=FROM_MASKS))
    os.environ.update(server.environment, DJANGO_SETTINGS_MODULE="webapp.settings")
    django.setup()
    from benchmarks import large_project

    large_project.import_truth(case / "truth", every=2)
    wait_for(lambda: api.get("/runs/1/scores").raise_for_status().status_code == 200, pause=0.3)
    large_project.multiply(CAPTURES)


def _measure(server: Server, api: httpx.Client, duration: float) -> None:
    task = _finish(api, api.post("/captures/1/runs/isolate", json=FROM_MASKS))
    waited = datetime.fromisoformat(task["started"]) - datetime.fromisoformat(task["created"])
    print(f"Handing a run to an idle worker: {waited.total_seconds():.2f} s")
    captures = [one["id"] for one in api.get("/projects/1/captures").json()["items"][1:]]
    shares = np.array_split(captures, ANNOTATORS)
    annotators = [Person.joining(server, f"annotator-{n}", own) for n, own in enumerate(shares)]
    manager = Person(server, "manager", captures)
    crowd = [*((annotate, one) for one in annotators), (manage, manager)]

    _work(crowd[-2:], 5, pause=0)  # Loads each process's libraries and templates.
    alone = _work(crowd[-2:-1], 3, pause=0) | _work(crowd[-1:], 5, pause=0)
    run = f"/runs/{api.post('/captures/1/runs/isolate', json=LONG_RUN).json()['id']}"
    together = _work(crowd, duration, pause=2)
    print(f"The run is still {api.get(run).json()['task']['state']}.")
    api.post(f"{run}/cancel")

    print_row("", "requests", "median ms", "95% ms", "median alone")
    pages = [seconds for name in together if name.endswith("page") for seconds in together[name]]
    for name, times in [*sorted(together.items()), ("all pages", pages)]:
        lone = f"{1000 * np.median(alone[name]):.0f}" if name in alone else ""
        quantiles = (f"{1000 * value:.0f}" for value in np.quantile(times, [0.5, 0.95]))
        print_row(name, str(len(times)), *quantiles, lone)
    print("Errors:", sum(person.errors for _, person in crowd))


def _work(crowd: list[tuple[Callable, Person]], duration: float, pause: float) -> Timings:
    end, timings = time.monotonic() + duration, Timings(list)

    def live(index: int) -> None:
        routine, person = crowd[index]
        person.timings, due = timings, time.monotonic() + pause * index / len(crowd)
        steps = routine(person)
        while time.monotonic() < end:
            time.sleep(max(0, due - time.monotonic()))
            next(steps)
            due += pause

    with ThreadPoolExecutor(len(crowd)) as pool:
        list(pool.map(live, range(len(crowd))))
    return timings


def _finish(api: httpx.Client, started: httpx.Response) -> dict:
    run = f"/runs/{started.raise_for_status().json()['id']}"
    wait_for(lambda: api.get(run).json()["task"]["finished"], patience=600, pause=0.3)
    return api.get(run).json()["task"]


if __name__ == "__main__":
    main()
