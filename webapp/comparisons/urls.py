from django.urls import path

from webapp.comparisons import views

urlpatterns = [
    path("runs/<int:run_id>/compare", views.compare_page, name="compare"),
    path("runs/<int:run_id>/correct", views.correct, name="correct"),
]
