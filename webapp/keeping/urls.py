from django.urls import include, path

from webapp.keeping import views

_in_project = [
    path("discard", views.discard, name="discard-project"),
    path("restore", views.restore, name="restore-project"),
    path("erase", views.erase, name="erase-project"),
    path("bin", views.bin_page, name="bin"),
    path("bin/restore", views.restore_datasets, name="restore-datasets"),
    path("bin/erase", views.erase_datasets, name="erase-datasets"),
    path("project-exports", views.export_project, name="export-project"),
    path("import", views.upload_page, name="import-project"),
]
urlpatterns = [
    path("bin", views.projects_in_bin, name="projects-in-bin"),
    path("projects/import", views.new_import, name="new-import"),
    path("projects/<int:project_id>/", include(_in_project)),
    path("project-exports/<int:export_id>", views.export_page, name="project-export"),
    path("project-imports/<int:import_id>", views.import_page, name="project-import"),
]
