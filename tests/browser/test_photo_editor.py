import io

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browser.studio import DISC, HEIGHT, WIDTH, Editor, Studio

A, B, C = (250, 100), (300, 150), (350, 200)
ROWS, COLUMNS = np.mgrid[:HEIGHT, :WIDTH] + 0.5
ON_DISC = np.hypot(COLUMNS - DISC[0], ROWS - DISC[1]) < DISC[2]
STALL_THE_DATABASE = """() => {
  const store = { put() {}, transaction: {} };
  IDBDatabase.prototype.transaction = () => ({ objectStore: () => store });
}"""


@pytest.fixture(scope="module")
def studio(server, tmp_path_factory):
    studio = Studio(server, tmp_path_factory.mktemp("plain"), photos=24)
    studio.api.post("/projects/1/classes", json={"name": "lid"})
    return studio


@pytest.fixture
def signed_in(studio, page):
    studio.sign_in(page)
    return page


@pytest.fixture
def editor(studio, signed_in):
    return studio.open(signed_in)


@pytest.fixture
def colleague(studio, browser, request):
    with browser.new_context(viewport={"width": 1100, "height": 760}) as context:
        studio.join(page := context.new_page(), f"annotator{abs(hash(request.node.name))}")
        yield page


def test_tools_paint_classes_and_respect_protection(editor):
    editor.press("p")
    editor.click((200, 80), (380, 80), (380, 220), (200, 220))
    editor.press("Enter")
    assert editor.saved().classes.sum() == pytest.approx(180 * 140, rel=0.02)

    editor.press("b", "2")
    editor.drag(A, B)
    editor.press("e")
    editor.click(B)
    editor.press("b", "u")
    editor.click(C)
    assert editor.classes_at(A, B, C) == [2, 0, 255]

    editor.press("Control+z", "Control+z", "Control+y")
    editor.page.get_by_label("Protect other labels").check()
    editor.drag(A, C)
    assert editor.classes_at(A, B, C) == [2, 255, 1]

    editor.page.get_by_label("Protect other labels").uncheck()
    editor.button("Lock lid")
    editor.press("e", *"]" * 12)
    editor.click(B)
    assert editor.classes_at(A, B, C) == [2, 0, 0]
    editor.press("?")
    expect(editor.page.get_by_role("dialog", name="Keys")).to_be_visible()


def test_pieces_are_split_merged_and_deleted(editor):
    def pieces():
        instances = editor.saved().instances
        return [int(instances[y, x]) for x, y in ((60, 100), (140, 100), C)]

    editor.press("i")
    editor.drag((50, 100), (150, 100))
    editor.click(C)
    editor.press("x")
    editor.drag((110, 70), (110, 130))
    assert pieces() == [1, 3, 2]

    editor.press("a")
    editor.click((140, 100), C)
    editor.press("j")
    editor.click((60, 100))
    editor.press("Delete")
    assert pieces() == [0, 3, 3]


def test_a_stroke_lands_where_it_is_seen_however_the_photo_is_turned(studio, signed_in):
    for item in studio.items[:8]:
        editor = studio.open(signed_in, item)
        editor.press(*"r" * (item % 2))
        shot = Image.open(io.BytesIO(signed_in.screenshot())).convert("RGB")
        red, green, _ = np.moveaxis(np.asarray(shot, int), 2, 0)
        rows, columns = np.nonzero((red > 170) & (green < 50) & (np.arange(shot.width) < 700))
        signed_in.mouse.click(columns.mean(), rows.mean())
        painted = editor.saved().classes > 0
        assert (COLUMNS[painted].mean(), ROWS[painted].mean()) == pytest.approx(DISC[:2], abs=2)


def test_one_finger_paints_two_zoom_and_a_pen_takes_over(editor):
    session = editor.page.context.new_cdp_session(editor.page)

    def touch(*frames):
        for kind, points in zip(("Start", "Move", "End"), (*frames, []), strict=True):
            fingers = [dict(zip("xy", editor.screen(*point), strict=True)) for point in points]
            session.send(
                "Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": fingers}
            )

    touch([A], [B])
    before = editor.saved().classes
    assert before[A[::-1]] == before[B[::-1]] == 1

    touch([(180, 150), (220, 150)], [(160, 150), (240, 150)])
    x, y = editor.screen(100, 150)
    for kind in ("mousePressed", "mouseReleased"):
        pen = {"type": kind, "x": x, "y": y, "button": "left", "pointerType": "pen"}
        session.send("Input.dispatchMouseEvent", pen)
    touch([(100, 220)], [(120, 220)])

    added = editor.saved().classes != before
    assert (COLUMNS[added].mean(), ROWS[added].mean()) == pytest.approx((150, 150), abs=2)


def test_sam_outlines_what_is_clicked_and_undo_takes_it_back(studio, signed_in):
    editor = studio.open(signed_in, studio.items[-1], tool="assist")
    editor.click(DISC[:2])
    editor.wait_until("saving")
    expect(signed_in.locator("#standing")).to_contain_text("drawn with SAM")
    outlined = editor.saved().classes > 0
    assert (outlined & ON_DISC).sum() / (outlined | ON_DISC).sum() > 0.95

    editor.press("Control+z")
    assert not editor.saved().classes.any()


def test_edits_wait_out_a_lost_connection_and_a_lost_answer(editor):
    page = editor.page
    page.route("**/revisions", lambda route: (route.fetch(), route.abort()), times=1)
    editor.click(A)
    editor.wait_until("offline")
    page.context.set_offline(True)
    editor.click(B)
    expect(page.get_by_text("Not saved yet")).to_be_visible()

    page.context.set_offline(False)

    assert editor.classes_at(A, B) == [1, 1]
    assert [revision["state"] for revision in editor.history()] == ["draft", "draft"]


def test_a_draft_outlasts_its_tab_and_a_renamed_and_a_removed_class(studio, editor):
    context = editor.page.context
    lost = studio.api.post("/projects/1/classes", json={"name": "rim"}).json()["value"]
    editor.load()
    context.set_offline(True)
    editor.press("2")
    editor.click(A)
    # The tab closes before the browser's database has taken the last stroke.
    editor.page.evaluate(STALL_THE_DATABASE)
    editor.press("3")
    editor.click(B)
    editor.page.close()
    context.set_offline(False)
    studio.api.patch("/projects/1/classes/2", json={"name": "cover"})
    studio.api.patch(f"/projects/1/classes/{lost}", json={"retired": True})
    assert editor.history() == []

    editor.page = context.new_page()
    editor.page.goto(f"{studio.server.url}/work")
    expect(editor.page.locator(f"[data-links] a[href='/items/{editor.item}']")).to_be_visible()
    editor.load()

    assert editor.classes_at(A, B) == [2, lost]
    assert editor.history()[0]["classes"] == {"2": "cover", str(lost): "rim"}
    expect(editor.page.get_by_text("rim (removed)")).to_be_visible()
    studio.api.patch("/projects/1/classes/2", json={"name": "lid"})


def test_a_draft_that_had_arrived_gives_way_to_later_work(studio, editor):
    context = editor.page.context
    editor.page.route("**/revisions", lambda route: (route.fetch(), route.abort()))
    editor.click(A)
    editor.wait_until("offline")
    editor.page.close()
    erased = {"shape": [HEIGHT, WIDTH], "lengths": [HEIGHT * WIDTH], "classes": [0]}
    later = {"parent": editor.history()[0]["id"], "labels": erased}
    studio.api.post(f"/items/{editor.item}/revisions", json=later)

    editor.page = context.new_page()
    editor.load().click(B)

    assert editor.classes_at(A, B) == [0, 1]


def test_edits_wait_out_an_expired_login(studio, editor):
    context = editor.page.context
    context.clear_cookies(name="facetry_session")
    editor.click(A)
    expect(editor.page.get_by_role("link", name="Sign in again")).to_be_visible()
    editor.click(B)

    studio.sign_in(context.new_page())

    assert editor.classes_at(A, B) == [1, 1]


def test_an_earlier_revision_is_viewed_and_restored(editor):
    editor.click(A)
    editor.saved()
    editor.click(B)
    editor.saved()
    editor.page.get_by_text("History", exact=True).click()
    editor.page.locator(f"[data-revision='{editor.history()[1]['id']}']").click()
    expect(editor.page.get_by_text("You are looking at")).to_be_visible()
    editor.click(C)

    editor.button("Restore")

    assert editor.classes_at(A, B, C) == [1, 0, 0]
    assert editor.classes_at(A, B, revision=editor.history()[1]) == [1, 1]


def test_two_people_on_one_photo_settle_their_conflict(studio, editor, colleague):
    theirs = studio.open(colleague, editor.item)
    for point, side, kept in ((A, "Both", [1, 1, 0]), (C, "Theirs", [1, 0, 0])):
        if side == "Theirs":
            theirs.load().press("e")
        theirs.click(B)
        theirs.saved()
        editor.click(point)
        expect(editor.page.locator("#conflict")).to_be_visible()
        set_aside = editor.history()[0]

        editor.button(side)
        editor.button("Keep what is shown")

        assert editor.classes_at(A, B, C) == kept
        assert set_aside["state"] == "set_aside"
        assert editor.classes_at(point, revision=set_aside) == [1]


def test_work_is_assigned_sent_back_mended_and_approved(studio, signed_in, colleague):
    item = next(studio.unused)
    signed_in.goto(f"{studio.server.url}/captures/1/labels")
    signed_in.locator(f"[name=item][value='{item}']").check()
    signed_in.get_by_role("button", name="Assign…").click()
    signed_in.get_by_label(colleague.get_by_title("Your account").inner_text()).check()
    signed_in.get_by_role("button", name="Assign", exact=True).click()
    expect(signed_in.get_by_text("1 photo", exact=True)).to_be_visible()

    colleague.get_by_role("link", name="My work").click()
    expect(colleague.get_by_text("0 of 1 photo approved")).to_be_visible()
    work = studio.open(colleague, item)
    work.click(A)
    work.button("Submit")
    expect(colleague.locator("#standing")).to_contain_text("Submitted")

    review = studio.open(signed_in, item)
    review.button("Send back…")
    signed_in.get_by_label("Comment").fill("The handle is missing")
    review.button("Pin it to a spot")
    review.click(C)
    review.button("Send back")
    expect(signed_in.locator("#standing")).to_contain_text("Sent back")
    [comment] = studio.api.get(f"/items/{item}/comments").json()["items"]
    assert comment["spot"] == pytest.approx(C, abs=1)

    colleague.get_by_role("link", name="My work").click()
    colleague.locator(f"a[href='/items/{item}']").click()
    expect(colleague.get_by_text("The handle is missing")).to_be_visible()
    Editor(studio, colleague, item).load().click(C)
    work.saved()
    review.load().button("Approve")
    signed_in.wait_for_url(f"**/items/{item + 1}")
    assert review.history()[0]["is_truth"]
