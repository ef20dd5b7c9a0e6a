"""The `facetry` command. Each subcommand imports what it needs, so that `--help` is instant."""

import argparse
import atexit
import gc
import os
import sys
from pathlib import Path

from pipelines import __version__
from pipelines import cli as pipeline_cli
from pipelines.core.errors import InputError
from pipelines.registry import JOBS
from webapp.client import camera_commands, label_commands, team_commands
from webapp.client.options import add_address_options, add_server_options
from webapp.keeping import commands as keeping_commands

BAD_INPUT = 2
INTERRUPTED = 130
LANES = ["interactive", "short", "long", "training"]
QUEUES = ["cpu", "gpu"]


def main(argv: list[str] | None = None) -> int:
    # By default torch's and BLAS's threads spin while they wait, and starve all other work.
    os.environ.setdefault("GOMP_SPINCOUNT", "2000")
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    # Collecting numba's and torch's objects one by one delays the exit by a third of a second.
    atexit.register(gc.freeze)
    parser = argparse.ArgumentParser(
        prog="facetry", description="Recognise things in photos and in the 3D models made of them."
    )
    parser.add_argument("--version", action="version", version=f"facetry {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    _add_server_commands(commands)
    _add_push_command(commands)
    label_commands.add_commands(commands)
    team_commands.add_commands(commands)
    camera_commands.add_commands(commands)
    keeping_commands.add_commands(commands)
    pipeline_cli.add_commands(commands)
    arguments = parser.parse_args(argv)
    try:
        arguments.handle(arguments)
    except (InputError, OSError) as error:
        print(f"facetry: {error}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    return 0


def _add_server_commands(commands: argparse._SubParsersAction) -> None:
    serve = commands.add_parser("serve", help="Serve the whole application on 127.0.0.1.")
    serve.add_argument("--port", type=int, default=8000, metavar="N", help="8000 by default.")
    serve.add_argument("--host", default="127.0.0.1", help="Another address, for your proxy.")
    serve.add_argument(
        "--processes", type=int, default=1, metavar="N", help="More than one needs REDIS_URL."
    )
    serve.set_defaults(handle=_serve)
    worker = commands.add_parser("worker", help="Work on the Redis queue that REDIS_URL names.")
    worker.add_argument("--lanes", nargs="+", choices=LANES, default=LANES, help="All by default.")
    worker.add_argument(
        "--queues", nargs="+", choices=QUEUES, default=QUEUES, help="Both by default."
    )
    worker.set_defaults(handle=_work)
    adduser = commands.add_parser("adduser", help="Make an account.")
    adduser.add_argument("name", metavar="NAME")
    adduser.add_argument("--token", action="store_true", help="End with an API token.")
    adduser.add_argument("--operator", action="store_true", help="Let them look after the server.")
    adduser.add_argument("--reset", action="store_true", help="Let an existing user in again.")
    adduser.set_defaults(handle=_add_user)
    for command in (serve, worker, adduser):
        command.add_argument("--data", type=Path, metavar="DIR", help="The server's data folder.")
    status = commands.add_parser("status", help="Show a server's workers and queues.")
    add_address_options(status)
    status.set_defaults(handle=_show_status)


def _add_push_command(commands: argparse._SubParsersAction) -> None:
    push = commands.add_parser("push", help="Upload captures to a server, and perhaps run a job.")
    push.add_argument("folder", type=Path, metavar="FOLDER", help="A capture, many, or a ZIP.")
    add_server_options(push, "Made if need be.")
    kinds = ["capture", "photos", "library"]
    push.add_argument("--kind", choices=kinds, help="What it is. By default, what --run takes.")
    runnable = [job.name for job in JOBS.values() if not job.needs_parent]
    push.add_argument("--run", choices=runnable, help="Run this job on each capture, and wait.")
    push.add_argument("--out", type=Path, metavar="DIR", help="Download the results here.")
    push.add_argument("--overwrite", action="store_true", help="Replace the results in --out.")
    push.add_argument("--settings", type=Path, metavar="FILE", help="The job's, as JSON or TOML.")
    push.add_argument("--model", help="For the job: a file, or a name among the project's models.")
    push.set_defaults(handle=_push)


def _serve(arguments: argparse.Namespace) -> None:
    from webapp.server import serve

    serve(arguments.host, arguments.port, arguments.processes, arguments.data)


def _work(arguments: argparse.Namespace) -> None:
    from webapp.server import work

    work(arguments.lanes, arguments.queues, arguments.data)


def _add_user(arguments: argparse.Namespace) -> None:
    from webapp.server import add_user

    add_user(arguments.name, arguments.token, arguments.operator, arguments.reset, arguments.data)


def _show_status(arguments: argparse.Namespace) -> None:
    from webapp.client.status import status

    status(arguments)


def _push(arguments: argparse.Namespace) -> None:
    from webapp.client.push import push

    push(arguments)
