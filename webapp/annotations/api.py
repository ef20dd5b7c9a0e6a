"""Gathers the routes of labelling."""

from ninja import Router

from webapp.annotations import assist_api, review_api, revision_api, surface_api

router = Router(tags=["Labels"])
for module in (revision_api, assist_api, review_api, surface_api):
    router.add_router("", module.router)
