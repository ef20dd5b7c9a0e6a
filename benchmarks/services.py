"""Private instances of a deployment's services, each on loopback and in a folder of its own."""

import json
import os
import pwd
import secrets
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from string import Template
from typing import Any, Self

import yaml

from benchmarks.server import free_port, is_listening, wait_for
from webapp.tasks.tether import Tethered

DEPLOY = Path(__file__).parents[1] / "deploy"
COMPOSE = yaml.safe_load((DEPLOY / "compose.yaml").read_text())["services"]
# Debian keeps these programs off an ordinary user's path.
_SEARCHED = [*map(str, Path("/usr/lib/postgresql").glob("*/bin")), *os.get_exec_path(), "/usr/sbin"]


def find_program(name: str) -> str | None:
    return shutil.which(name, path=os.pathsep.join(_SEARCHED))


class Service:
    program: str
    stop_signal = signal.SIGTERM

    def __init__(self) -> None:
        self.port = free_port()
        self._options: dict[str, Any] = {}

    def __enter__(self) -> Self:
        if not (path := find_program(self.program)):
            raise RuntimeError(f"{self.program} is not installed. .ci/run shows how to get it.")
        self.path = Path(path)
        self._folder = tempfile.TemporaryDirectory(prefix=f"facetry-{self.program}-")
        self.folder = Path(self._folder.name)
        self.log = self.folder / "log"
        self.prepare()
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self._folder.cleanup()

    def prepare(self) -> None:
        """Make what it needs in its folder, once."""

    def arguments(self) -> Sequence[Any]:
        raise NotImplementedError

    def is_ready(self) -> bool:
        return is_listening(self.port)

    def start(self) -> None:
        with self.log.open("ab") as log:
            command = [str(word) for word in (self.path, *self.arguments())]
            self.process = Tethered(
                command, cwd=self.folder, stdout=log, stderr=log, **self._options
            )
        wait_for(lambda: self.process.poll() is not None or self.is_ready(), pause=0.1)
        if self.process.poll() is not None:
            raise RuntimeError(self.log.read_text())

    def stop(self, how: signal.Signals | None = None) -> None:
        self.process.send_signal(how or self.stop_signal)
        self.process.wait()
        self.process.end()


class Postgres(Service):
    program = "postgres"
    stop_signal = signal.SIGINT  # Does not wait for its clients.

    def prepare(self) -> None:
        password = secrets.token_hex()
        self.url = f"postgres://facetry:{password}@127.0.0.1:{self.port}/postgres"
        (self.folder / "password").write_text(password)
        if os.geteuid() == 0:  # It refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            self._options = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            for path in (self.folder, self.folder / "password"):
                os.chown(path, nobody.pw_uid, nobody.pw_gid)
        account = ["--username=facetry", "--pwfile=password", "--auth=scram-sha-256"]
        initdb = [str(self.path.with_name("initdb")), "data", "--no-sync", "--locale=C.UTF-8"]
        subprocess.check_output([*initdb, *account], cwd=self.folder, **self._options)

    def arguments(self) -> Sequence[Any]:
        private = ["-D", "data", "-h", "127.0.0.1", "-p", self.port, "-k", ""]
        return [*COMPOSE["postgres"]["command"][1:], *private]

    def is_ready(self) -> bool:
        return not subprocess.call([self.path.with_name("pg_isready"), "--quiet", "-d", self.url])


class Redis(Service):
    program = "redis-server"

    def prepare(self) -> None:
        self._password = secrets.token_hex()
        self.url = f"redis://:{self._password}@127.0.0.1:{self.port}/0"

    def arguments(self) -> Sequence[Any]:
        private = ["--bind", "127.0.0.1", "--port", self.port, "--requirepass", self._password]
        return [*COMPOSE["redis"]["command"][1:], *private]


class Proxy(Service):
    """nginx with the shipped configuration, and a certificate that it has signed itself."""

    program = "nginx"

    def __init__(self, upstream_port: int) -> None:
        super().__init__()
        self.upstream_port, self.plain_port = upstream_port, free_port()
        self.url = f"https://127.0.0.1:{self.port}"

    def prepare(self) -> None:
        self.certificate = self.folder / "fullchain.pem"
        request = (
            "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=facetry"
            " -addext subjectAltName=IP:127.0.0.1 -keyout privkey.pem -out fullchain.pem"
        )
        subprocess.run(request.split(), cwd=self.folder, check=True, capture_output=True)
        values = {
            "FACETRY_URL": self.url,
            "FACETRY_UPSTREAM": f"127.0.0.1:{self.upstream_port}",
            "FACETRY_HTTP": f"127.0.0.1:{self.plain_port}",
            "FACETRY_HTTPS": f"127.0.0.1:{self.port}",
            "FACETRY_CERTIFICATES": self.folder,
        }
        site = Template((DEPLOY / "nginx.conf.template").read_text()).safe_substitute(values)
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        folders = "".join(f"{kind}_temp_path {kind};\n" for kind in kinds)
        process = "daemon off; master_process off; pid pid; events {}"
        (self.folder / "nginx.conf").write_text(f"{process}\nhttp {{\n{folders}{site}}}\n")

    def arguments(self) -> Sequence[Any]:
        return ["-p", self.folder, "-c", "nginx.conf", "-e", "stderr"]


class ObjectStore(Service):
    """SeaweedFS, an S3-compatible server, with one empty bucket."""

    program = "weed"
    stop_signal = signal.SIGKILL  # Otherwise it waits ten seconds for its peers.
    BUCKET = "facetry"

    def prepare(self) -> None:
        self.url = f"http://127.0.0.1:{self.port}"
        self._keys = {"accessKey": secrets.token_hex(8), "secretKey": secrets.token_hex()}
        identity = {"name": "facetry", "credentials": [self._keys], "actions": ["Admin"]}
        (self.folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        parts = ("master.port", "volume.port", "filer.port")
        names = (*parts, *(f"{name}.grpc" for name in (*parts, "s3.port")))
        self._ports = {name: free_port() for name in names}

    @property
    def environment(self) -> dict[str, str]:
        return {
            "FACETRY_S3_BUCKET": self.BUCKET,
            "FACETRY_S3_ENDPOINT": self.url,
            "FACETRY_S3_ACCESS_KEY": self._keys["accessKey"],
            "FACETRY_S3_SECRET_KEY": self._keys["secretKey"],
        }

    def client(self) -> Any:
        import boto3

        return boto3.client(
            "s3",
            endpoint_url=self.url,
            region_name="us-east-1",
            aws_access_key_id=self._keys["accessKey"],
            aws_secret_access_key=self._keys["secretKey"],
        )

    def arguments(self) -> Sequence[Any]:
        options = self._ports | {
            "ip": "127.0.0.1",
            "ip.bind": "127.0.0.1",
            "dir": self.folder,
            "master.telemetry": "false",
            "master.volumeSizeLimitMB": 64,
            "volume.max": 32,
            "filer.localSocket": self.folder / "filer.sock",
            "s3": "true",
            "s3.config": "s3.json",
            "s3.port": self.port,
            "s3.port.iceberg": 0,
            "s3.localSocket": self.folder / "s3.sock",
        }
        return ["server", *(f"-{name}={value}" for name, value in options.items())]

    def __enter__(self) -> Self:
        super().__enter__()
        self.client().create_bucket(Bucket=self.BUCKET)
        return self
