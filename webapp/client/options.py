"""The options of every command that talks to a server. Keep this module light."""

import argparse
import os
import pkgutil
from collections.abc import Callable

AddOption = Callable[..., argparse.Action]


def add_command(
    commands: argparse._SubParsersAction, name: str, module: str, summary: str
) -> AddOption:
    """The function of that name in one of this package's modules handles it."""
    parser = commands.add_parser(name, help=summary, description=summary)
    add_server_options(parser)
    handler = f"webapp.client.{module}:{name.replace('-', '_')}"
    parser.set_defaults(handle=lambda arguments: pkgutil.resolve_name(handler)(arguments))
    return parser.add_argument


def add_server_options(parser: argparse.ArgumentParser, project_help: str | None = None) -> None:
    add_address_options(parser)
    parser.add_argument("--project", required=True, metavar="NAME", help=project_help)


def add_address_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--url", required=True, help="Such as http://127.0.0.1:8000.")
    token = os.environ.get("FACETRY_TOKEN")
    parser.add_argument("--token", default=token, required=not token, help="Or set FACETRY_TOKEN.")
