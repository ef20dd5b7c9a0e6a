from django.urls import path

from webapp.operations import views

urlpatterns = [path("operations", views.operations, name="operations")]
