"""The reasoning after the network, on evidence with the faults that the network makes."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pytest

from pipelines.capture.choice import CaptureChoice
from pipelines.capture.inventory import open_capture
from pipelines.core.progress import Progress
from pipelines.files.geometry import Geometry
from pipelines.isolate.confidence import assess
from pipelines.isolate.evidence import Ballot
from pipelines.isolate.hints import Hints
from pipelines.isolate.solve import solve
from pipelines.projection.framing import up_direction
from pipelines.projection.site import Frame, Site
from pipelines.projection.survey import Survey, survey
from pipelines.projection.voting import observe
from pipelines.samples.generate import write_sample
from pipelines.samples.options import Size
from pipelines.scoring.overlap import overlap


@dataclass
class Case:
    site: Site
    survey: Survey
    truth: np.ndarray

    @property
    def object(self):
        return self.truth == 1

    @property
    def heights(self):
        """0 at the object's foot and 1 at its top."""
        heights = self.survey.surface.centres @ up_direction(self.site.views)
        return (heights - heights[self.object].min()) / np.ptp(heights[self.object])

    def evidence(self, *masked):
        """As if the photos' masks took turns to show these sets of elements."""
        ballot = Ballot(self.survey)
        for number, view in enumerate(self.site.views):
            sight = self.site.scene.look(view.camera)
            seen = observe(self.survey.surface, sight)
            mask = sight.paint(masked[number % len(masked)])
            ballot.add(view.photo.name, seen, mask, 1.0, prompted=False)
            ballot.add_colours(seen, view.photo.read())
        return ballot.evidence()

    def iou(self, evidence, **hints):
        return overlap(solve(evidence, Hints(**hints)).labels, self.truth).iou

    def spot(self, among):
        """The element of these that is nearest their middle."""
        centres = self.survey.surface.centres
        distances = np.linalg.norm(centres - np.median(centres[among], axis=0), axis=1)
        return int(np.where(among, distances, np.inf).argmin())


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    @cache
    def make(kind, seed=1, as_cloud=False):
        folder = tmp_path_factory.mktemp(kind)
        write_sample(folder, kind, seed, Size(photos=8, photo_side=256, faces=40_000))
        capture = open_capture(folder / "capture", CaptureChoice(), Progress())
        if as_cloud:
            capture = replace(capture, geometry=Geometry(capture.geometry.element_centres()))
        site = Site.of(capture, Frame.of(capture))
        return Case(site, survey(site), np.load(folder / "truth" / "labels.npy"))

    return make


@pytest.mark.parametrize("as_cloud", [False, True])
def test_a_base_that_the_masks_leave_out_is_kept(case, as_cloud):
    statue = case("carved-base", as_cloud=as_cloud)
    assert statue.iou(statue.evidence(statue.object & (statue.heights > 0.2))) > 0.98


def test_a_rim_that_the_masks_leave_out_is_kept(case):
    jug = case("handles")
    assert jug.iou(jug.evidence(jug.object & (jug.heights < 0.8))) > 0.99


@pytest.mark.parametrize("kind", ["turntable", "mount"])
def test_a_stand_that_half_the_masks_take_in_is_removed(case, kind):
    scene = case(kind)
    with_stand = scene.heights > (-9 if kind == "turntable" else -0.2)
    assert scene.iou(scene.evidence(with_stand, with_stand, scene.object)) > 0.98


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_turntable_that_every_mask_takes_in_is_removed(case, seed):
    scene = case("turntable", seed)
    assert scene.iou(scene.evidence(np.ones_like(scene.object))) > 0.97


@pytest.mark.parametrize("kind", ["neighbours", "turned-over", "clean"])
def test_right_masks_give_the_object_and_nothing_else(case, kind):
    scene = case(kind)
    assert scene.iou(scene.evidence(scene.object)) > 0.99


def test_without_its_base_a_statue_loses_only_that(case):
    statue = case("carved-base")
    labels = solve(statue.evidence(statue.object), Hints(base="without")).labels
    assert not labels[statue.heights < 0.03].any()
    assert labels[statue.object & (statue.heights > 0.2)].all()


@pytest.mark.parametrize(("kind", "seed"), [("handles", 1), ("bowl", 0)])
def test_without_its_base_a_vessel_stays_whole(case, kind, seed):
    vessel = case(kind, seed)
    assert vessel.iou(vessel.evidence(vessel.object), base="without") > 0.99


def test_with_its_base_an_object_keeps_the_turntable(case):
    scene = case("turntable")
    assert solve(scene.evidence(scene.object), Hints(base="with")).labels.mean() > 0.97


@pytest.fixture
def pair(case):
    """A scene, and the elements of the neighbour that touches its object."""
    scene = case("neighbours")
    standing = (scene.truth == 0) & (scene.heights > 0.05)
    return scene, standing & (np.linalg.norm(scene.survey.surface.centres, axis=1) < 0.6)


def test_one_click_keeps_a_whole_neighbour(pair):
    scene, neighbour = pair
    labels = solve(scene.evidence(scene.object), Hints(keep=(scene.spot(neighbour),))).labels
    assert labels[neighbour | scene.object].mean() > 0.99
    assert labels[scene.heights < -0.02].mean() < 0.02


def test_one_click_removes_a_whole_neighbour(pair):
    scene, neighbour = pair
    evidence = scene.evidence(scene.object | neighbour)
    assert scene.iou(evidence) < 0.8
    assert scene.iou(evidence, remove=(scene.spot(neighbour),)) > 0.98


def test_keeping_a_spot_takes_back_removing_it(pair):
    scene, neighbour = pair
    evidence, spots = scene.evidence(scene.object | neighbour), (scene.spot(neighbour),)
    assert solve(evidence, Hints(keep=spots, remove=spots)).labels[neighbour].mean() > 0.98


def test_a_click_on_a_smooth_surface_makes_no_hole(case):
    scene = case("clean")
    assert solve(
        scene.evidence(scene.object), Hints(remove=(scene.spot(scene.object),))
    ).labels.all()


def test_one_click_changes_the_subject(pair):
    scene, neighbour = pair
    assert scene.iou(scene.evidence(neighbour), subject=scene.spot(scene.object)) > 0.98


def test_masks_that_agree_leave_no_doubt(pair):
    scene, _ = pair
    evidence = scene.evidence(scene.object)
    found = assess(evidence, solve(evidence, Hints()))
    assert found.confidence > 0.9
    assert (found.doubts, found.disagreeing) == ([], [])


def test_masks_that_disagree_need_a_look_and_show_where(pair):
    scene, neighbour = pair
    evidence = scene.evidence(scene.object, scene.object | neighbour)
    found = assess(evidence, solve(evidence, Hints()))
    assert found.needs_look
    assert found.doubts
    assert found.uncertainty[neighbour].mean() > 0.3 > 3 * found.uncertainty[scene.object].mean()


def test_a_model_that_may_have_been_moved_needs_a_look(pair):
    scene, _ = pair
    evidence = scene.evidence(scene.object)
    assert assess(evidence, solve(evidence, Hints()), pose_doubt=1.2).needs_look


def test_the_photo_with_the_odd_mask_is_named(pair):
    scene, neighbour = pair
    evidence = scene.evidence(neighbour, *[scene.object] * 7)
    found = assess(evidence, solve(evidence, Hints()))
    assert [photo for photo, _ in found.disagreeing] == [scene.site.views[0].photo.name]
