from django.urls import path

from webapp.fragments import camera_views, views

urlpatterns = [
    path("captures/<int:capture_id>/fragments", views.fragments_page, name="fragments"),
    path("captures/<int:capture_id>/fragments/sample", views.sample, name="sample-videos"),
    path("runs/<int:run_id>/fragments", views.result_page, name="fragments-result"),
    path("runs/<int:run_id>/fragments/<int:place>", views.photo_page, name="fragments-photo"),
    path("projects/<int:project_id>/cameras", camera_views.cameras_page, name="cameras"),
    path("projects/<int:project_id>/cameras/new", camera_views.new_camera, name="new-camera"),
    path("cameras/<int:camera_id>", camera_views.camera_page, name="camera"),
    path("cameras/<int:camera_id>/setup", camera_views.setup_page, name="camera-setup"),
    path("cameras/<int:camera_id>/photo", camera_views.change_photo, name="camera-photo"),
    path("cameras/<int:camera_id>/webhook", camera_views.set_webhook, name="camera-webhook"),
    path("cameras/<int:camera_id>/remove", camera_views.remove_camera, name="remove-camera"),
    path("frames/<int:frame_id>", camera_views.frame_page, name="frame"),
    path("frames/<int:frame_id>/keep", camera_views.keep_frame, name="keep-frame"),
]
