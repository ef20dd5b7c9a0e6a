"""Using a real site through its API, and catching its processes at the right moment."""

import json
import subprocess
from contextlib import closing, contextmanager, suppress

import httpx
import psutil

from benchmarks.server import wait_for

# How soon after a fault the work has to be under way again.
RECOVERY_SECONDS = 60
# The work itself takes seconds, but at its low priority far longer on a loaded machine.
WORK_SECONDS = 300


def family_of(*processes):
    parents = [psutil.Process(process.pid) for process in processes if process.poll() is None]
    return [each for parent in parents for each in (parent, *parent.children(recursive=True))]


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def wait_until_gone(processes):
    wait_for(lambda: not any(map(is_alive, processes)), RECOVERY_SECONDS)


def processes_with(word, parent):
    """Those below `parent` that have this word in their command."""
    found = []
    for each in family_of(parent)[1:]:
        with suppress(psutil.NoSuchProcess):
            if word in each.cmdline():
                found.append(each)
    return found


def lane_process(worker):
    """The child that performs runs, below a worker or a server that has its own."""

    def find():
        # Until it has loaded its own program, a child shows its parent's command.
        children = processes_with("webapp.tasks.child", worker)
        return [each for each in processes_with("long", worker) if each in children]

    return wait_for(find)[0]


def command(arguments, **options):
    return subprocess.run(
        arguments, capture_output=True, text=True, timeout=WORK_SECONDS, **options
    )


class Site:
    """A running server with an operator, who has pushed a capture and run a job on it once."""

    def __init__(self, server, capture):
        self.server, self.data = server, server.data
        self.token = server.add_user("operator", "--operator")[-1]
        self.api = server.api(self.token)
        pushed = command(server.push_command(self.token, capture), env=server.environment)
        assert pushed.returncode == 0, pushed.stderr
        self.project = self.get("/projects")["items"][0]["id"]
        self.capture = self.get(f"/projects/{self.project}/captures")["items"][0]["id"]
        self.assert_finishes_once(self.start_run(), attempts=1)

    @property
    def worker(self):
        """The process that takes runs."""
        living = (each for each in getattr(self.server, "workers", []) if each.poll() is None)
        return next(living, self.server.process)

    def get(self, path):
        return self.api.get(path).raise_for_status().json()

    def start_run(self, masks="masks"):
        body = {"settings": {"masks": masks}}
        started = self.api.post(f"/captures/{self.capture}/runs/isolate", json=body)
        return f"/runs/{started.raise_for_status().json()['id']}"

    def wait_for_end(self, run):
        return self._wait_for_task(run, lambda task: task["finished"], WORK_SECONDS)

    def _wait_for_task(self, run, is_awaited, patience):
        def awaited():
            with suppress(httpx.HTTPError):
                task = self.get(run)["task"]
                return is_awaited(task) and task
            return None

        return wait_for(awaited, patience, pause=0.2)

    def freeze_mid_run(self, child, attempt=1):
        """A run has a scratch folder from when its pipeline starts until it is published."""
        scratch = self.data / "scratch"
        wait_for(lambda: any(scratch.glob(f"*-{attempt}-*")), WORK_SECONDS, pause=0.005)
        child.suspend()

    @contextmanager
    def frozen_run(self):
        """A run, and the stopped process that is in the middle of it. That goes on afterwards."""
        child = lane_process(self.worker)
        child.suspend()
        try:
            run = self.start_run()
            child.resume()
            self.freeze_mid_run(child)
            yield run, child
        finally:
            with suppress(psutil.NoSuchProcess):
                child.resume()

    def assert_finishes_once(self, run, attempts):
        def is_under_way(task):
            return task["state"] != "queued" and task["log"].count("Starting again") >= attempts - 1

        self._wait_for_task(run, is_under_way, RECOVERY_SECONDS)
        task = self.wait_for_end(run)
        assert task["state"] == "succeeded", task
        assert task["log"].count("Starting again") == attempts - 1, task["log"]
        assert task["log"].count("Saving the result") == 1, task["log"]
        assert json.loads(self.api.get(f"{run}/files/result.json").content)["job"] == "isolate"
        wait_for(lambda: not any((self.data / "scratch").iterdir()))
        return task


@contextmanager
def running(server, capture):
    """The site. Afterwards none of its processes is left."""
    with server:
        site = Site(server, capture)
        with closing(site.api):
            yield site
        family = family_of(server.process, *getattr(server, "workers", []))
    wait_until_gone(family)
