from django.urls import include, path

from webapp.api import api
from webapp.captures import capture_views, project_views
from webapp.runs import views as runs
from webapp.tasks.views import healthz

handler500 = "webapp.operations.views.server_fault"

urlpatterns = [
    path("", project_views.home, name="home"),
    path("healthz", healthz, name="healthz"),
    path("api/", api.urls),
    path("sample", project_views.try_sample, name="sample"),
    path("projects/<int:project_id>", project_views.project_page, name="project"),
    path("projects/<int:project_id>/act", project_views.act_on_captures, name="act"),
    path("projects/<int:project_id>/review", project_views.review_page, name="review"),
    path("deliveries/<int:delivery_id>", project_views.delivery_page, name="delivery"),
    path("captures/<int:capture_id>", capture_views.capture_page, name="capture"),
    path("captures/<int:capture_id>/details", capture_views.edit_details, name="edit-capture"),
    path("captures/<int:capture_id>/isolate", capture_views.isolate, name="isolate"),
    path("runs/<int:run_id>", runs.run_page, name="run"),
    path("runs/<int:run_id>/cancel", runs.cancel, name="cancel-run"),
    path("runs/<int:run_id>/repeat", runs.repeat, name="repeat-run"),
    path("", include("webapp.projects.urls")),
    path("", include("webapp.annotations.urls")),
    path("", include("webapp.exchange.urls")),
    path("", include("webapp.parts.urls")),
    path("", include("webapp.training.urls")),
    path("", include("webapp.reports.urls")),
    path("", include("webapp.comparisons.urls")),
    path("", include("webapp.audits.urls")),
    path("", include("webapp.fragments.urls")),
    path("", include("webapp.measure.urls")),
    path("", include("webapp.shapes.urls")),
    path("", include("webapp.keeping.urls")),
    path("", include("webapp.operations.urls")),
]
