import io

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from pipelines.files.labels import Labels, Runs


@st.composite
def labels(draw):
    shape = draw(array_shapes(max_dims=2, max_side=12))
    classes = draw(arrays(np.uint8, shape, elements=st.sampled_from([0, 1, 7, 255])))
    instances = draw(arrays(np.uint16, shape, elements=st.sampled_from([0, 1, 64_000])))
    return Labels(classes, instances)


@given(labels())
def test_labels_come_back_from_their_stored_runs(given_labels):
    back = Runs.load(io.BytesIO(Runs.of(given_labels).to_bytes())).expand()

    np.testing.assert_array_equal(back.classes, given_labels.classes, strict=True)
    if given_labels.instances.any():
        np.testing.assert_array_equal(back.instances, given_labels.instances, strict=True)
    else:
        assert back.instances is None


def test_equal_labels_are_stored_as_equal_bytes():
    classes = np.uint8([[0, 1, 1], [1, 0, 0]])
    runs = Runs.of(Labels(classes))

    assert runs.lengths.tolist() == [1, 3, 2]
    assert runs.to_bytes() == Runs.of(Labels(classes, np.zeros((2, 3), np.uint16))).to_bytes()


@given(labels(), st.randoms())
def test_runs_cut_anywhere_are_joined_again(given_labels, random):
    classes = given_labels.classes
    whole = Runs.of(Labels(classes))
    starts = sorted({0, *np.cumsum(whole.lengths)[:-1].tolist(), random.randrange(classes.size)})
    lengths = np.diff(starts, append=classes.size).tolist()

    joined = Runs.joined(classes.shape, lengths, classes.ravel()[starts].tolist(), None)

    assert joined.to_bytes() == whole.to_bytes()


def test_a_reduced_picture_takes_the_class_under_each_pixels_centre():
    classes = np.random.default_rng(0).integers(0, 3, (9, 15), np.uint8)

    np.testing.assert_array_equal(Runs.of(Labels(classes)).reduced((3, 5)), classes[1::3, 1::3])
