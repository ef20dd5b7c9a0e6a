"""The options of every command that talks to a server. Keep this module light."""

import argparse
import os


def add_server_options(parser: argparse.ArgumentParser, project_help: str | None = None) -> None:
    add_address_options(parser)
    parser.add_argument("--project", required=True, metavar="NAME", help=project_help)


def add_address_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--url", required=True, help="Such as http://127.0.0.1:8000.")
    token = os.environ.get("FACETRY_TOKEN")
    parser.add_argument("--token", default=token, required=not token, help="Or set FACETRY_TOKEN.")
