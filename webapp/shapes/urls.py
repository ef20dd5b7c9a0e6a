from django.urls import path

from webapp.shapes import library_views, views

urlpatterns = [
    path("libraries/<int:capture_id>", library_views.library_page, name="library"),
    path("libraries/<int:capture_id>/reclass", library_views.reclass, name="reclass-parts"),
    path("libraries/<int:capture_id>/remove", library_views.remove, name="remove-parts"),
    path("libraries/<int:capture_id>/rename", library_views.rename_class, name="rename-class"),
    path("libraries/<int:capture_id>/index", library_views.index_again, name="index-again"),
    path("libraries/<int:capture_id>/add", library_views.adding_page, name="add-parts"),
    path("libraries/<int:capture_id>/duplicates", library_views.duplicates_page, name="duplicates"),
    path("libraries/<int:capture_id>/queries", library_views.queries_page, name="queries"),
    path("parts/<int:part_id>", views.part_page, name="part"),
    path("queries/<int:query_id>", views.query_page, name="query"),
    path("queries/<int:query_id>/confirm", views.confirm, name="confirm-class"),
    path("queries/<int:query_id>/add", views.add_to_library, name="add-query"),
    path("queries/<int:query_id>/forget", views.forget, name="forget-query"),
    path("runs/<int:run_id>/find", views.object_page, name="find-object"),
    path("runs/<int:run_id>/shapes", views.result_page, name="shapes-result"),
]
