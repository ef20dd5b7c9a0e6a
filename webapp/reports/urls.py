from django.urls import path

from webapp.reports import views

urlpatterns = [
    path("projects/<int:project_id>/reports", views.reports_page, name="reports"),
    path("projects/<int:project_id>/reports/new", views.new_report, name="new-report"),
    path(
        "projects/<int:project_id>/thresholds/<slug:job_name>",
        views.edit_thresholds,
        name="thresholds",
    ),
    path("runs/<int:run_id>/size-report", views.size_report, name="size-report"),
    path("reports/<int:report_id>", views.report_page, name="report"),
    path("reports/<int:report_id>/repeat", views.repeat_report, name="repeat-report"),
]
