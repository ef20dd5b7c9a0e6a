from django.urls import path

from webapp.exchange import views

urlpatterns = [
    path("captures/<int:capture_id>/import-own-labels", views.import_own, name="import-own-labels"),
    path("label-imports/<int:import_id>", views.import_page, name="label-import"),
    path("label-imports/<int:import_id>/again", views.import_again, name="import-again"),
    path("projects/<int:project_id>/label-exports", views.export_labels, name="export-labels"),
    path("label-exports/<int:export_id>", views.export_page, name="label-export"),
]
