from django.urls import path

from webapp.audits import views

urlpatterns = [
    path("projects/<int:project_id>/dashboard", views.dashboard_page, name="dashboard"),
    path("projects/<int:project_id>/audits", views.audits_page, name="audits"),
    path("audits/<int:audit_id>", views.audit_page, name="audit"),
    path("audits/<int:audit_id>/close", views.close_audit, name="close-audit"),
    path(
        "audits/<int:audit_id>/sample/<int:place>/photos/<int:number>",
        views.drawn_photo,
        name="drawn-photo",
    ),
]
