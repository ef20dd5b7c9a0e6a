from django.urls import path

from webapp.training import views

urlpatterns = [
    path("projects/<int:project_id>/models", views.models_page, name="models"),
    path("projects/<int:project_id>/models/upload", views.upload_model, name="upload-model"),
    path("projects/<int:project_id>/train", views.new_training, name="new-training"),
    path("trainings/<int:training_id>", views.training_page, name="training"),
    path("trainings/<int:training_id>/act", views.act_on_training, name="act-on-training"),
    path("models/<int:model_id>", views.model_page, name="model"),
]
