"""STEP, meshed by OpenCASCADE. Whatever unit the file states, its mesh is in metres, as glTF is.

A damaged file can crash that library or keep it busy for ever, so it works in another process.
"""

import subprocess
import sys
import tempfile
import threading
from dataclasses import dataclass
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from pathlib import Path

from pipelines.core.errors import InputError
from pipelines.files.companions import Companions
from pipelines.files.formats import gltf
from pipelines.files.geometry import Geometry

PATIENCE_SECONDS = 300
# Facets may turn by this many radians, and stray by this share of their edge's length.
_ANGLE, _DEFLECTION = 0.25, 0.01
_MEND = "Export it again, or as STL."


@dataclass(eq=False)
class _Mesher:
    """One process for all files, since starting it takes a second. It ends when its pipe closes."""

    running: tuple[subprocess.Popen, Connection] | None = None
    lock = threading.Lock()

    def convert(self, step: bytes) -> bytes:
        with self.lock:
            if self.running and self.running[0].poll() is not None:
                self.stop()
            _, pipe = self.running = self.running or _start()
            try:
                pipe.send_bytes(step)
                if pipe.poll(PATIENCE_SECONDS):
                    return pipe.recv_bytes()
                cause = f"This STEP file could not be meshed in {PATIENCE_SECONDS} seconds."
            except (EOFError, ConnectionError):
                cause = "This STEP file is damaged: it crashed the reader."
            self.stop()
            raise InputError(cause, mend=_MEND)

    def stop(self) -> None:
        if self.running:
            (process, pipe), self.running = self.running, None
            with process, pipe:
                process.kill()


mesher = _Mesher()


def read(path: Path, companions: Companions) -> Geometry:
    step = path.read_bytes()
    if b"END-ISO-10303-21" not in step:
        raise InputError("This file is truncated, or it is not a STEP file.")
    if not (converted := mesher.convert(step)):
        raise InputError("This STEP file is damaged, or it holds no surfaces.", mend=_MEND)
    with tempfile.TemporaryDirectory() as folder:
        (mesh := Path(folder, "part.glb")).write_bytes(converted)
        return gltf.read(mesh, companions)


def _start() -> tuple[subprocess.Popen, Connection]:
    pipe, theirs = Pipe()
    with theirs:
        command = [sys.executable, "-P", "-m", __name__, str(theirs.fileno())]
        quiet = subprocess.DEVNULL
        process = subprocess.Popen(command, stdout=quiet, stderr=quiet, pass_fds=[theirs.fileno()])
    return process, pipe


def _serve(pipe: Connection) -> None:
    import cascadio

    while True:
        step = pipe.recv_bytes()
        pipe.send_bytes(
            cascadio.load(step, tol_linear=_DEFLECTION, tol_angular=_ANGLE, tol_relative=True)
        )


if __name__ == "__main__":
    _serve(Connection(int(sys.argv[1])))
