"""How long a report on 100 captures takes, from the request to the PDF, when their scores exist.

python -m benchmarks.reports [CASE] [--keep FOLDER]

CASE holds capture/ and truth/; by default one is generated. It is isolated in two ways and scored,
and its records are then copied under 99 other names.
"""

import argparse
import os
import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import django
import httpx

from benchmarks.server import Server, seconds, wait_for
from pipelines.samples.generate import write_sample
from pipelines.samples.options import Size

CAPTURES = 100


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", type=Path, nargs="?")
    parser.add_argument("--keep", type=Path, help="Leave the server's data in this new folder.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        case = arguments.case or folder / "case"
        if not arguments.case:
            write_sample(case, "handles", 0, Size(photos=48, photo_side=800, faces=100_000))
        server = Server(folder)
        with server, server.api(token := server.add_user("manager")[-1]) as api:
            _isolate(server, token, api, case, folder / "capture")
            os.environ.update(server.environment, DJANGO_SETTINGS_MODULE="webapp.settings")
            django.setup()
            from benchmarks.large_project import import_truth, multiply

            import_truth(case / "truth")
            for run in (1, 2):
                taken = seconds(partial(_await_scores, api, run))
            print(f"scoring one result: {taken:.1f} s")
        multiply(CAPTURES)
        # Started anew, so that the first report pays for its worker's imports.
        with server, server.api(token) as api:
            methods = [one["method"] for one in api.get("/projects/1/methods").json()["items"]]
            asks: dict[str, dict] = {"first": {}, "later": {}, "two methods": {"methods": methods}}
            for title, ask in asks.items():
                print(f"{CAPTURES} captures, {title}: {seconds(partial(_report, api, ask)):.1f} s")


def _isolate(server: Server, token: str, api: httpx.Client, case: Path, capture: Path) -> None:
    """From the true masks, which needs no network."""
    for source, target in (("capture", capture), ("truth/masks", capture / "masks")):
        shutil.copytree(case / source, target, copy_function=shutil.copyfile)
        target.chmod(0o755)
    subprocess.run(server.push_command(token, capture), check=True, capture_output=True)
    for start in ({"settings": {"masks": "masks"}}, {"settings": {"base": "with"}, "parent": 1}):
        _finish(api, f"/runs/{api.post('/captures/1/runs/isolate', json=start).json()['id']}")


def _await_scores(api: httpx.Client, run: int) -> None:
    wait_for(lambda: api.get(f"/runs/{run}/scores").raise_for_status().status_code == 200)


def _report(api: httpx.Client, ask: dict) -> None:
    report = f"/reports/{api.post('/projects/1/reports', json=ask).json()['id']}"
    _finish(api, report)
    api.get(f"{report}/download/pdf").raise_for_status()


def _finish(api: httpx.Client, path: str) -> None:
    wait_for(lambda: api.get(path).json()["task"]["finished"], pause=0.2)
    if error := api.get(path).json()["task"]["error"]:
        raise SystemExit(error)


if __name__ == "__main__":
    main()
