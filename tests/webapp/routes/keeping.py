from webapp.tasks.models import State, Task

ROUTES = {
    "bin": "GET:user",
    "projects/import": "GET:user POST:user",
    "projects/<project_id>/discard": "POST:administer",
    "projects/<project_id>/restore": "POST:administer",
    "projects/<project_id>/erase": "POST:administer",
    "projects/<project_id>/bin": "GET",
    "projects/<project_id>/bin/restore": "POST:upload",
    "projects/<project_id>/bin/erase": "POST:administer",
    "projects/<project_id>/project-exports": "POST:administer",
    "projects/<project_id>/import": "GET:administer",
    "project-exports/<export_id>": "GET:administer",
    "project-imports/<import_id>": "GET:administer",
    "api/bin": "GET:user",
    "api/projects/<project_id>/discard": "POST:administer",
    "api/projects/<project_id>/restore": "POST:administer",
    "api/projects/<project_id>/erase": "POST:administer",
    "api/captures/<capture_id>/erase": "POST:administer",
    "api/projects/<project_id>/project-exports": "POST:administer",
    "api/project-exports/<export_id>": "GET:administer",
    "api/project-exports/<export_id>/download": "GET:administer",
    "api/projects/<project_id>/project-imports": "POST:administer",
    "api/project-imports/<import_id>": "GET:administer",
}
BODIES = {"erase": '{"name": "Museum"}', "project-imports": '{"files": {}}'}


def records(run, viewer):
    def make(records):
        task = Task.objects.create(state=State.SUCCEEDED)
        return records.create(author=run.author, task=task, files={}).pk

    return {"export_id": make(run.project.exports), "import_id": make(run.project.imports)}
