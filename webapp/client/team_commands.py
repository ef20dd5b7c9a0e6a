"""The commands by which a project's managers run it on a server. Keep this module light."""

import argparse
from functools import partial
from pathlib import Path

from webapp.client.options import AddOption, add_command

ROLES = ["owner", "manager", "uploader", "annotator", "viewer"]


def add_commands(commands: argparse._SubParsersAction) -> None:
    add = partial(add_command, commands)
    _invite(add("invite", "team", "Print a link by which people join a project."))
    _activity(add("activity", "team", "Print who has changed what in a project, latest first."))
    _assign(add("assign", "team", "Have people label a capture, or some of its photos."))
    _review(add("review", "team", "List the states of a capture's labels, or change them."))
    _report(add("report", "oversight", "Have a server make a report, and download it."))
    _audit(add("audit", "oversight", "Draw a sample of results, or judge and sign one."))
    add("dashboard", "oversight", "Print what is running, failed, awaiting review or poor.")


def _invite(option: AddOption) -> None:
    option("--role", choices=ROLES, default="annotator", help="An annotator by default.")
    option("--places", type=int, default=1, metavar="N", help="How many may join. 1 by default.")


def _activity(option: AddOption) -> None:
    option("--of", metavar="USER", help="By default, everyone.")
    option("--last", type=int, default=100, metavar="N", help="100 entries by default.")


def _assign(option: AddOption) -> None:
    option("people", nargs="+", metavar="USER")
    option("--capture", required=True, metavar="NAME")
    option("--photos", nargs="+", default=[], metavar="NAME", help="By default, everything.")
    option("--blind", action="store_true", help="Each works alone, and sees nobody else's labels.")
    option("--end", action="store_true", help="End their assignments in this capture instead.")


def _review(option: AddOption) -> None:
    option("--capture", required=True, metavar="NAME")
    option("--photos", nargs="+", default=[], metavar="NAME", help="By default, everything.")
    option("--of", metavar="USER", help="The work of this blind annotator.")
    option("--set", choices=["submitted", "approved", "sent_back"], help="The new state.")
    option("--comment", metavar="TEXT", help="For each of --photos. Sending back needs one.")


def _report(option: AddOption) -> None:
    option("--out", type=Path, required=True, metavar="DIR", help="A new folder.")
    option("--captures", nargs="+", default=[], metavar="NAME", help="By default, all.")
    option("--methods", nargs="+", default=[], metavar="NAME", help="By default, current results.")
    _batch(option)


def _audit(option: AddOption) -> None:
    option("audit", nargs="?", type=int, metavar="ID", help="Without one, a new sample is drawn.")
    _batch(option)
    option("--size", type=int, metavar="N", help="Of a new sample.")
    option("--required-rate", type=float, metavar="SHARE", help="Of a new sample. 0.9 by default.")
    for verdict in ("--accept", "--reject"):
        option(verdict, nargs="+", type=int, default=[], metavar="PLACE", help="In the sample.")
    option("--sign", action="store_true", help="Close it in your name.")
    option("--out", type=Path, metavar="DIR", help="Download the signed report into a new folder.")


def _batch(option: AddOption) -> None:
    option("--job", help="Whose results. isolate by default.")
    option("--tag", help="Only the captures that have this tag.")
    option("--title", metavar="TEXT")
