from django.contrib.auth.views import LogoutView
from django.urls import include, path

from webapp.api import api
from webapp.captures import capture_views, project_views
from webapp.projects import class_views, invitation_views
from webapp.projects import views as projects
from webapp.runs import views as runs
from webapp.tasks.views import healthz

urlpatterns = [
    path("", project_views.home, name="home"),
    path("healthz", healthz, name="healthz"),
    path("api/", api.urls),
    path("welcome/<str:secret>", projects.welcome, name="welcome"),
    path("join/<str:secret>", invitation_views.join, name="join"),
    path("login", projects.SignIn.as_view(), name="login"),
    path("logout", LogoutView.as_view(), name="logout"),
    path("account", projects.account, name="account"),
    path("account/tokens/<int:token_id>/revoke", projects.revoke_token, name="revoke-token"),
    path("sample", project_views.try_sample, name="sample"),
    path("projects/new", projects.new_project, name="new-project"),
    path("projects/<int:project_id>", project_views.project_page, name="project"),
    path("projects/<int:project_id>/act", project_views.act_on_captures, name="act"),
    path("projects/<int:project_id>/review", project_views.review_page, name="review"),
    path("projects/<int:project_id>/settings", projects.project_settings, name="project-settings"),
    path("projects/<int:project_id>/members", projects.set_member, name="set-member"),
    path("projects/<int:project_id>/invitations", invitation_views.invite, name="invite"),
    path(
        "projects/<int:project_id>/invitations/<int:invitation_id>/revoke",
        invitation_views.revoke,
        name="revoke-invitation",
    ),
    path("projects/<int:project_id>/classes", class_views.classes_page, name="classes"),
    path("projects/<int:project_id>/classes/new", class_views.add_class, name="add-class"),
    path(
        "projects/<int:project_id>/classes/<int:value>",
        class_views.change_class,
        name="change-class",
    ),
    path("deliveries/<int:delivery_id>", project_views.delivery_page, name="delivery"),
    path("captures/<int:capture_id>", capture_views.capture_page, name="capture"),
    path("captures/<int:capture_id>/details", capture_views.edit_details, name="edit-capture"),
    path("captures/<int:capture_id>/isolate", capture_views.isolate, name="isolate"),
    path("runs/<int:run_id>", runs.run_page, name="run"),
    path("runs/<int:run_id>/cancel", runs.cancel, name="cancel-run"),
    path("runs/<int:run_id>/repeat", runs.repeat, name="repeat-run"),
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
