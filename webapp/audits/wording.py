"""An audit in plain words, for its page and its report alike."""

from pipelines.capture.wording import counted
from pipelines.reporting.document import Notice
from pipelines.reporting.notations import SHARE
from webapp.audits.models import Audit
from webapp.audits.tallies import Finding, Outcome


def answer(audit: Audit, finding: Finding) -> Notice:
    rate, required = finding.rate, f"{100 * audit.required_rate:g}%"
    if audit.sample_size == audit.batch_size:
        text = (
            f"The whole batch was judged, and {audit.accepted:,} of its "
            f"{counted(audit.batch_size, 'result')} passed: {SHARE.text(rate.value)}."
        )
    else:
        text = (
            f"{audit.accepted:,} of {counted(audit.sample_size, 'result')} drawn at random passed. "
            f"With 95% confidence, between {SHARE.text(rate.low)} and {SHARE.text(rate.high)} of "
            f"all {audit.batch_size:,} are acceptable."
        )
    text += f" At least {required} must be."
    if finding.outcome == Outcome.PASSES:
        return Notice(title="The batch passes", text=text, tone="success", is_answer=True)
    if finding.outcome == Outcome.FAILS:
        return Notice(title="The batch does not pass", text=text, tone="error", is_answer=True)
    title = "The sample cannot show that the batch passes"
    return Notice(title=title, text=text, tone="warning", is_answer=True)


def cautions(audit: Audit, rivals: list[Audit]) -> list[Notice]:
    notices = []
    if rivals:
        judged = sum(each.judged for each in rivals)
        rejected = sum(each.rejected for each in rivals)
        seen = f"{rejected:,} of the {judged:,} judged there did not pass"
        text = (
            f"{counted(len(rivals), 'other sample')} came from some of the same captures, and "
            f"{seen if judged else 'nothing was judged there'}. "
            "An interval does not hold for a sample that was picked as the best of several."
        )
        notices.append(Notice(title="This is not the only draw.", text=text, tone="warning"))
    if audit.without_result:
        text = f"The rate says nothing of {counted(audit.without_result, 'capture')} without one."
        notices.append(Notice(title="Not every capture had a result.", text=text, tone="warning"))
    return notices
