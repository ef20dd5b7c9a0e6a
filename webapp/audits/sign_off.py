"""A signed audit's report."""

from contextlib import suppress

from django.http import Http404
from django.urls import reverse

from pipelines.core.progress import Progress
from pipelines.reporting import cells, plots
from pipelines.reporting.document import (
    Block,
    Cell,
    Document,
    Facts,
    Figures,
    Gallery,
    Paragraph,
    Picture,
    Row,
    Section,
    table,
)
from webapp.audits import tallies, wording
from webapp.audits.models import Audit, Member
from webapp.reports.models import Report
from webapp.reports.results import method_of
from webapp.runs import viewing
from webapp.runs.models import Verdict

_MOST_PICTURES = 12
_MOST_SHOWN = 200
_MOST_SHOWN_OF_BATCH = 10
_METHOD = (
    "The server chose the seed once the batch, the sample's size and the required rate were fixed. "
    "The sample is the results with the lowest SHA-256 of “seed:run number”, so anyone can check "
    "it. The interval is the exact one for drawing without replacement (hypergeometric), and "
    "misses on each side at most 2.5% of the time. The batch passes where all of the interval "
    "reaches the required rate, and does not where none of it does."
)


def build(report: Report, progress: Progress) -> Document:
    audit = tallies.with_counts().get(pk=report.request["audit"])
    sample, rivals = list(audit.sample.select_related("run")), tallies.rivals(audit)
    rejected = [member for member in sample if member.verdict == Verdict.REJECTED]
    with progress.stage("Drawing the rejected results"):
        pictures = _pictures(rejected[:_MOST_PICTURES], progress)
    return Document(
        title=audit.title,
        label="Audit sign-off",
        byline=f"{audit.project.name} · signed by {_closing(audit)}",
        sections=[
            Section(title="Is the batch good enough?", blocks=_summary(audit, rivals)),
            Section(title="The sample", blocks=[*pictures, _verdicts(sample)]),
            Section(title="How it was drawn", blocks=_provenance(audit, rivals)),
        ],
    )


def _closing(audit: Audit) -> str:
    return f"{audit.closer} on {cells.moment(audit.closed)}" if audit.closed else ""


def _summary(audit: Audit, rivals: list[Audit]) -> list[Block]:
    finding = tallies.finding(audit)
    assert finding is not None
    figures = [
        ("Acceptance rate", cells.share(finding.rate)),
        ("Required", cells.share(audit.required_rate)),
        ("Judged", f"{audit.sample_size:,} of {audit.batch_size:,}"),
        ("Rejected", audit.rejected),
    ]
    facts = [("Job", audit.job_title), ("Batch", audit.scope), ("Signed by", _closing(audit))]
    facts += [("Statement", audit.statement)] * bool(audit.statement)
    plot = plots.estimates([("Acceptance rate", finding.rate)], audit.required_rate)
    return [
        wording.answer(audit, finding),
        *wording.cautions(audit, rivals),
        Figures(items=figures),
        Gallery(pictures=[plot]),
        Facts(items=facts),
    ]


def _pictures(rejected: list[Member], progress: Progress) -> list[Block]:
    pictures = []
    for member in progress.each(rejected):
        with suppress(Http404):  # A result without a model has no portrait.
            picture = Picture(
                content=viewing.portrait(member.run).content,
                title=f"Rejected: {member.name}",
                caption=member.note,
                link=member.run.get_absolute_url(),
            )
            pictures.append(picture)
    return [Gallery(pictures=pictures, columns=2)] if pictures else []


def _named(member: Member) -> Row:
    link = reverse("run", args=[member.run_id])
    return [Cell(text=member.name, link=link), str(member.run_id)]


def _verdicts(sample: list[Member]) -> Block:
    rows: list[Row] = [
        [
            place,
            *_named(member),
            Cell(
                text=member.get_verdict_display(),
                tone="error" if member.verdict == Verdict.REJECTED else "",
            ),
            member.note,
            f"{member.judge}, {cells.moment(member.judged)}" if member.judged else "",
        ]
        for place, member in enumerate(sample, 1)
    ]
    columns = ["Drawn", "Capture", "Run", "Verdict", "Note", "Judged by"]
    return table("Verdicts", columns, rows, most_shown=_MOST_SHOWN)


def _provenance(audit: Audit, rivals: list[Audit]) -> list[Block]:
    drawn = f"{audit.author} on {cells.moment(audit.created)}"
    others: list[Row] = [
        [
            Cell(text=each.title, link=each.get_absolute_url()),
            f"{each.author}, {cells.moment(each.created)}",
            each.sample_size,
            each.accepted,
            each.rejected,
            each.get_state_display(),
            each.statement,
        ]
        for each in rivals
    ]
    columns = [
        "Audit",
        "Drawn by",
        "Sample",
        "Accepted",
        "Rejected",
        "State",
        "Reason or statement",
    ]
    batch: list[Row] = [
        [*_named(member), method_of(member.run), member.place or ""]
        for member in audit.members.select_related("run").order_by("name")
    ]
    alone = Paragraph(text="No other sample had been drawn from these captures.")
    return [
        Facts(items=[("Drawn by", drawn), ("Seed", audit.seed)]),
        Paragraph(text=_METHOD, is_quiet=True),
        table("Other draws", columns, others) if others else alone,
        table("Batch", ["Capture", "Run", "Method", "Drawn"], batch, "", _MOST_SHOWN_OF_BATCH),
    ]
