from benchmarks.server import Server
from tests.browser.studio import HEIGHT, WIDTH, Studio
from webapp.cli import main


def test_a_manager_invites_assigns_and_reviews_from_the_command_line(tmp_path, capsys):
    def facetry(*words, status=0):
        where = ["--url", server.url, "--token", studio.token, "--project", "Pushed"]
        capture = [] if words[0] == "invite" else ["--capture", "plain"]
        assert main([*words, *where, *capture]) == status
        printed = capsys.readouterr()
        return printed.out + printed.err

    (tmp_path / "plain").mkdir()
    with Server(tmp_path) as server:
        studio = Studio(server, tmp_path / "plain", photos=3)
        labels = {"shape": [HEIGHT, WIDTH], "lengths": [HEIGHT * WIDTH], "classes": [1]}
        for item in studio.items[:2]:
            studio.api.post(f"/items/{item}/revisions", json={"parent": None, "labels": labels})

        assert "Join Pushed" in studio.api.get(facetry("invite").strip()).text
        facetry("assign", "manager", "--photos", "02.jpg")
        assert studio.api.get("/work").json()["items"][0]["total"] == 1
        facetry("assign", "manager", "--end")
        assert studio.api.get("/work").json()["items"] == []
        assert "no photo called" in facetry("review", "--photos", "9.jpg", status=2)
        facetry("review", "--photos", "00.jpg", "--set", "sent_back", "--comment", "The rim")
        assert facetry("review", "--set", "approved").splitlines() == [
            "00.jpg\tsent_back\tmanager",
            "01.jpg\tapproved\tmanager",
            "02.jpg\tunlabelled\t",
        ]
