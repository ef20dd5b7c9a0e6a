import shutil

from benchmarks.server import FACETRY, wait_for
from tests.deployment.driving import command


def push_run_and_report(server, token, masked_vase, folder):
    """From a capture with its truth to a downloaded result and report, by the commands."""
    shutil.copytree(masked_vase, folder / "urn/capture")
    shutil.copytree(masked_vase / "masks", folder / "urn/truth/masks")
    (folder / "settings.toml").write_text('masks = "capture/masks"')

    def facetry(*words):
        where = ["--url", server.url, "--token", token, "--project", "Museum"]
        done = command([*FACETRY, *words, *where], env=server.environment, cwd=folder)
        assert done.returncode == 0, done.stderr
        return done.stdout

    said = facetry("push", "urn", "--run", "isolate", "--settings", "settings.toml", "--out", "run")
    assert (folder / "run/labels.npy").is_file()
    capture = said.splitlines()[0].rpartition("/")[2]
    with server.api(token) as api:

        def has_truth():
            entries = api.get(f"/captures/{capture}/labels").json()["items"]
            return all(entry["latest"] for entry in entries if entry["kind"] == "photo")

        wait_for(has_truth, pause=0.2)
    assert facetry("report", "--captures", "urn", "--out", "report").startswith("Yes")
    assert (folder / "report/report.pdf").read_bytes().startswith(b"%PDF")
    return capture
