"""`facetry invite`, `facetry assign` and `facetry review`. Keep this module light."""

import argparse
import pkgutil
from collections.abc import Callable

from webapp.client.options import add_server_options

ROLES = ["owner", "manager", "uploader", "annotator", "viewer"]


def add_commands(commands: argparse._SubParsersAction) -> None:
    def add(name: str, summary: str) -> Callable[..., argparse.Action]:
        parser = commands.add_parser(name, help=summary, description=summary)
        add_server_options(parser)
        handler = f"webapp.client.team:{name}"
        parser.set_defaults(handle=lambda arguments: pkgutil.resolve_name(handler)(arguments))
        return parser.add_argument

    invite = add("invite", "Print a link by which people join a project.")
    invite("--role", choices=ROLES, default="annotator", help="An annotator by default.")
    invite("--places", type=int, default=1, metavar="N", help="How many may join. 1 by default.")

    assign = add("assign", "Have people label a capture, or some of its photos.")
    assign("people", nargs="+", metavar="USER")
    assign("--capture", required=True, metavar="NAME")
    assign("--photos", nargs="+", default=[], metavar="NAME", help="By default, everything.")
    assign("--blind", action="store_true", help="Each works alone, and sees nobody else's labels.")
    assign("--end", action="store_true", help="End their assignments in this capture instead.")

    review = add("review", "List the states of a capture's labels, after changing them if asked.")
    review("--capture", required=True, metavar="NAME")
    review("--photos", nargs="+", default=[], metavar="NAME", help="By default, everything.")
    review("--of", metavar="USER", help="The work of this blind annotator.")
    review("--set", choices=["submitted", "approved", "sent_back"], help="The new state.")
    review("--comment", metavar="TEXT", help="For each of --photos. Sending back needs one.")
