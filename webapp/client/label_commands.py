"""`facetry push-labels` and `facetry pull-labels`. Keep this module light."""

import argparse

from pipelines.exchange.command import add_source_options, add_target_options
from webapp.client.options import add_server_options


def add_commands(commands: argparse._SubParsersAction) -> None:
    summary = "Make labels the ground truth of a capture on a server."
    push = commands.add_parser("push-labels", help=summary, description=summary)
    add_source_options(push)
    add_server_options(push)
    push.add_argument("--capture", required=True, metavar="NAME")
    push.add_argument("--replace", action="store_true", help="Import over people's work too.")
    push.add_argument(
        "--keep-blank", action="store_true", help="Count photos with nothing marked as empty."
    )
    push.set_defaults(handle=_push)

    summary = "Download a capture's labels, or a project's, from a server."
    pull = commands.add_parser("pull-labels", help=summary, description=summary)
    add_server_options(pull)
    add_target_options(pull)
    pull.add_argument("--capture", metavar="NAME", help="Without one, a folder for each capture.")
    pull.add_argument("--latest", action="store_true", help="Take drafts and proposals too.")
    pull.add_argument("--with-photos", action="store_true", help="Add the labelled photos.")
    pull.set_defaults(handle=_pull)


def _push(arguments: argparse.Namespace) -> None:
    from webapp.client.labels import push_labels

    push_labels(arguments)


def _pull(arguments: argparse.Namespace) -> None:
    from webapp.client.labels import pull_labels

    pull_labels(arguments)
