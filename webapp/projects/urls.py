from django.contrib.auth.views import LogoutView
from django.urls import include, path

from webapp.projects import account_views, class_views, invitation_views, sign_in_views, views

_in_project = [
    path("settings", views.project_settings, name="project-settings"),
    path("members", views.set_member, name="set-member"),
    path("activity", views.project_activity, name="activity"),
    path("invitations", invitation_views.invite, name="invite"),
    path(
        "invitations/<int:invitation_id>/revoke", invitation_views.revoke, name="revoke-invitation"
    ),
    path("classes", class_views.classes_page, name="classes"),
    path("classes/new", class_views.add_class, name="add-class"),
    path("classes/<int:value>", class_views.change_class, name="change-class"),
]
urlpatterns = [
    path("login", sign_in_views.SignIn.as_view(), name="login"),
    path("logout", LogoutView.as_view(), name="logout"),
    path("forgotten", sign_in_views.forgotten, name="forgotten"),
    path("welcome/<str:secret>", sign_in_views.welcome, name="welcome"),
    path("join/<str:secret>", invitation_views.join, name="join"),
    path("account", account_views.account, name="account"),
    path("account/password", account_views.change_password, name="change-password"),
    path("account/mail", account_views.change_mail, name="change-mail"),
    path("account/tokens/<int:token_id>/revoke", account_views.revoke_token, name="revoke-token"),
    path("accounts", account_views.accounts, name="accounts"),
    path("accounts/<int:user_id>", account_views.change_account, name="change-account"),
    path("activity", views.site_activity, name="site-activity"),
    path("projects/new", views.new_project, name="new-project"),
    path("projects/<int:project_id>/", include(_in_project)),
]
