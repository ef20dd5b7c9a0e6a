from django.urls import path

from webapp.annotations import capture_views, editor_views, list_views

urlpatterns = [
    path("work", list_views.my_work, name="work"),
    path("projects/<int:project_id>/labelling", list_views.labelling, name="labelling"),
    path("captures/<int:capture_id>/labels", capture_views.labels_page, name="labels"),
    path("captures/<int:capture_id>/labels/spread", capture_views.spread, name="spread"),
    path("captures/<int:capture_id>/labels/state", capture_views.set_states, name="label-states"),
    path("captures/<int:capture_id>/assignments", capture_views.assign, name="assign"),
    path("items/<int:item_id>", editor_views.editor, name="editor"),
    path("items/<int:item_id>/standing", editor_views.standing, name="standing"),
    path("items/<int:item_id>/history", editor_views.history, name="history"),
]
