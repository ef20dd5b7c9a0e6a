from pipelines.registry import JOBS
from tests.webapp.trained import stub_model
from webapp.tasks.models import Task

METHODS = [trainer.method for job in JOBS.values() for trainer in job.trainers]
ROUTES = {
    "projects/<project_id>/models": "GET",
    "projects/<project_id>/models/upload": "POST:upload",
    "projects/<project_id>/train": "GET:review POST:review",
    "trainings/<training_id>": "GET",
    "trainings/<training_id>/act": "POST:review",
    "models/<model_id>": "GET POST:review",
    **{f"api/projects/<project_id>/trainings/{method}": "POST:review" for method in METHODS},
    "api/projects/<project_id>/trainings": "GET",
    "api/projects/<project_id>/models": "GET POST:upload",
    "api/trainings/<training_id>": "GET DELETE:review",
    "api/trainings/<training_id>/cancel": "POST:review",
    "api/trainings/<training_id>/resume": "POST:review",
    "api/trainings/<training_id>/samples": "GET",
    "api/models/<model_id>": "GET PATCH:review",
    "api/models/<model_id>/download": "GET",
}
BODIES = {
    **dict.fromkeys(METHODS, '{"name": "Vases"}'),
    "models": f'{{"sha256": "{"0" * 64}"}}',
    "<model_id>": '{"retired": true}',
}


def records(run, viewer):
    training = run.project.trainings.create(
        name="Vases",
        job="isolate",
        method="maskrcnn-onecut",
        settings={},
        author=run.author,
        task=Task.objects.create(),
        samples=b"picture",
    )
    return {"training_id": training.pk, "model_id": stub_model(run.project, run.author).pk}
