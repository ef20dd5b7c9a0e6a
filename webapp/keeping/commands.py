"""The commands that keep data. Keep this module light."""

import argparse
import pkgutil
from pathlib import Path

from pipelines.core.errors import InputError
from webapp.client.options import add_command


def add_commands(commands: argparse._SubParsersAction) -> None:
    backup = _on_server(commands, "backup", "Back up everything, while the server runs.")
    backup.add_argument("folder", type=Path, metavar="FOLDER", help="New, or an earlier backup.")
    backup.add_argument("--keep", type=int, metavar="N", help="Remove all but the N latest.")

    restore = _on_server(commands, "restore", "Restore a backup into an empty installation.")
    restore.add_argument("backup", type=Path, metavar="BACKUP", help="Its folder, or one snapshot.")

    check = _on_server(commands, "check", "Look for missing, damaged and orphaned files.")
    check.add_argument("--quick", action="store_true", help="Compare sizes, and read no file.")
    check.add_argument("--mend-from", type=Path, metavar="BACKUP", help="Take sound copies there.")
    check.add_argument("--remove-orphans", action="store_true")

    option = add_command(commands, "export-project", "keeping", "Download a whole project.")
    option("--out", type=Path, required=True, metavar="FILE", help="A new ZIP archive.")

    option = add_command(commands, "import-project", "keeping", "Make a project from an export.")
    option("export", type=Path, metavar="EXPORT", help="Its ZIP, or the unpacked folder.")
    option("--same-people", action="store_true", help="For operators: match accounts by name.")

    option = add_command(commands, "bin", "keeping", "List a project's bin, or use it.")
    option("action", nargs="?", choices=["list", "put", "restore", "erase"], default="list")
    option("--capture", metavar="NAME", help="Of any kind. Without one, the project itself.")
    option("--yes", action="store_true", help="Confirm that it is to be erased for good.")


def _on_server(
    commands: argparse._SubParsersAction, name: str, summary: str
) -> argparse.ArgumentParser:
    def handle(arguments: argparse.Namespace) -> None:
        from webapp.server import set_up

        if name != "restore" and arguments.data and not arguments.data.is_dir():
            raise InputError("There is no such folder.", file=arguments.data)
        set_up(arguments.data)
        pkgutil.resolve_name(f"webapp.keeping.terminal:{name}")(arguments)

    parser = commands.add_parser(name, help=summary, description=summary)
    parser.add_argument("--data", type=Path, metavar="DIR", help="The server's data folder.")
    parser.set_defaults(handle=handle)
    return parser
