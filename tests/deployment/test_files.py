"""The files that no test can start, as far as their own tools can check them."""

import json
import os
import re
import shutil
import sys

import pytest

from benchmarks.services import COMPOSE, DEPLOY, find_program
from tests.deployment.driving import command


def needs(program):
    return pytest.mark.skipif(not find_program(program), reason=f"{program} is not installed.")


@needs("docker-compose")
@pytest.mark.parametrize("files", [["compose.yaml"], ["compose.yaml", "compose.cuda.yaml"]])
def test_compose_accepts_its_files_and_opens_only_the_proxy(tmp_path, files):
    folder = shutil.copytree(DEPLOY, tmp_path / "deploy", ignore=shutil.ignore_patterns(".env"))
    # This only reads the files. It needs no engine, and is pointed at none.
    config = ["docker-compose", *(f"--file={name}" for name in files), "config", "--format=json"]
    bare = {"PATH": os.environ["PATH"], "DOCKER_HOST": f"unix://{tmp_path}/none"}
    example = (folder / "example.env").read_text()
    (folder / ".env").write_text(example)
    assert "POSTGRES_PASSWORD" in command(config, cwd=folder, env=bare).stderr

    (folder / ".env").write_text(example.replace("POSTGRES_PASSWORD=", "POSTGRES_PASSWORD=abc"))
    done = command(config, cwd=folder, env=bare)
    assert not done.stderr
    services = json.loads(done.stdout)["services"]
    assert [name for name, service in services.items() if "ports" in service] == ["proxy"]
    for name in ("web", "cpu-worker", "gpu-worker"):
        environment = services[name]["environment"]
        assert environment["DATABASE_URL"] == "postgres://facetry:abc@postgres/facetry"
        assert environment["FACETRY_BEHIND_PROXY"] == "1"


def test_the_proxy_is_given_every_name_that_its_template_uses():
    used = re.findall(r"\$\{(\w+)\}", (DEPLOY / "nginx.conf.template").read_text())
    assert set(used) == set(COMPOSE["proxy"]["environment"])


def test_the_units_run_the_commands_that_compose_runs():
    def words(unit):
        return re.search("ExecStart=(.*)", (DEPLOY / "systemd" / unit).read_text())[1].split()[1:]

    # Beside its proxy, the server keeps to loopback.
    web = [word for word in COMPOSE["web"]["command"] if word not in ("--host", "0.0.0.0")]
    assert words("facetry-web.service") == web
    for queue in ("cpu", "gpu"):
        worker = [word.replace("%i", queue) for word in words("facetry-worker@.service")]
        assert worker == COMPOSE[f"{queue}-worker"]["command"]


@needs("systemd-analyze")
def test_systemd_accepts_the_units(tmp_path):
    for unit in (DEPLOY / "systemd").iterdir():
        text = unit.read_text().replace("/opt/facetry/bin/facetry", sys.executable)
        (tmp_path / unit.name.replace("@", "@cpu")).write_text(text)
    done = command(["systemd-analyze", "verify", "--recursive-errors=no", *tmp_path.iterdir()])
    assert (done.returncode, done.stdout + done.stderr) == (0, "")
