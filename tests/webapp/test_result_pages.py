from tests.webapp.reporting import import_truth
from tests.webapp.trained import stub_model


def test_results_that_cannot_be_mended_say_who_made_them_and_lead_to_the_editors(owner, run):
    assert "Mend it" in owner.browser.get(run.get_absolute_url()).text

    from_labels = owner.finish(owner.api("post", f"/revisions/{import_truth(run).pk}/result"))
    run.model = stub_model(run.project, owner.user)
    run.result |= {"mendable": False, "model": {"trained_on": 8}}
    run.save()
    for each, origin in ((from_labels, "Made from labels"), (run, "trained on this capture")):
        page = owner.browser.get(each.get_absolute_url()).text
        assert origin in page
        assert "Mend it" not in page

    for query, kind in (("", "geometry"), ("?photos", "photo")):
        editor = owner.browser.get(f"/runs/{run.pk}/correct{query}").url
        items = run.dataset.items.filter(kind=kind)
        assert editor in [f"/items/{item.pk}?run={run.pk}" for item in items]
