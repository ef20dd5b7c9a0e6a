from django.urls import path

from webapp.measure import views

urlpatterns = [
    path("captures/<int:capture_id>/measure", views.measure_page, name="measure"),
    path("items/<int:item_id>/measure", views.start, name="start-measure"),
    path("runs/<int:run_id>/measure", views.result_page, name="measure-result"),
    path("runs/<int:run_id>/measure/picture", views.result_picture, name="measure-picture"),
    path("runs/<int:run_id>/marks", views.adopt, name="adopt-marks"),
    path("markers/<int:number>", views.marker, name="marker"),
]
