from django.urls import path

from webapp.parts import views

urlpatterns = [
    path("captures/<int:capture_id>/parts", views.parts_page, name="parts"),
    path("runs/<int:run_id>/parts", views.result_page, name="parts-result"),
]
