// The label editor's page, for a photo or for a model.

import { call, type Run } from "../api";
import { closest, find, on, onKeys, showFailure } from "../dom";
import type { Runs } from "../editor/canvas";
import { offerHistory } from "../editor/history";
import { itemPath, opening } from "../editor/opening";
import { offerReview } from "../editor/review";
import { Session } from "../editor/session";

export async function start(page: HTMLElement): Promise<void> {
  const session = new Session(page);
  const { openCanvas } = await (opening.photo
    ? import("../photo/canvas")
    : import("../surface/canvas"));
  await session.open(openCanvas);
  offerHistory(session);
  offerReview(session);
  offerUndo(session);
  offerActions(session);
  offerLeaving(session);
  await followAddress(session);
}

function offerUndo(session: Session): void {
  function step(back: boolean): void {
    if (!session.isReadOnly) session.canvas[back ? "undo" : "redo"]();
  }

  on(session.page, "click", "[data-undo]", (button) => step(button.dataset.undo === "back"));
  on(document, "keydown", "body", (_, event) => {
    const key = event.key.toLowerCase();
    const isTyping = (event.target as Element).closest("textarea, [type=text]");
    if (isTyping || !(event.ctrlKey || event.metaKey) || (key !== "z" && key !== "y")) return;
    event.preventDefault();
    step(key === "z" && !event.shiftKey);
  });
}

function offerActions(session: Session): void {
  const { page, saver } = session;
  on(page, "click", "[data-start-from]", async (button) => {
    (closest(button, "dialog") as HTMLDialogElement).close();
    await startFrom(session, Number(button.dataset.startFrom));
  });
  on(page, "click", "[data-confirm]", () => session.changed());
  on(page, "click", "[data-spread]", async () => {
    await session.saveNow();
    await call("POST", `/captures/${opening.capture}/labels/spread`);
    location.assign(`/captures/${opening.capture}/labels`);
  });
  on(page, "click", "[data-make-result]", async (button) => {
    await session.saveNow();
    const revision = button.dataset.makeResult || saver.head;
    if (!revision) throw new Error("Label some of the model first.");
    location.assign((await call<Run>("POST", `/revisions/${revision}/result`)).page);
  });
  on(page, "submit", "#new-class", async (form, event) => {
    event.preventDefault();
    await session.saveNow();
    const name = find<HTMLInputElement>(form, "input").value;
    await call("POST", form.dataset.path as string, { name });
    location.reload();
  });
  on(page, "click", "[data-discard]", async () => {
    if (!confirm("Throw away the edits that the server has refused?")) return;
    await saver.discard();
    location.reload();
  });
}

async function startFrom(session: Session, run: number): Promise<void> {
  const runs = await call<Runs>("POST", itemPath("run-labels"), { run });
  await session.saveNow();
  if (session.isReadOnly) return;
  const areClassesKnown = session.palette.include(runs);
  session.replace(runs, { source_run: run });
  if (areClassesKnown) return;
  await session.saveNow();
  location.reload();
}

function offerLeaving(session: Session): void {
  const { page } = session;
  on(document, "click", "a[href]:not([target])", async (link, event) => {
    if (!session.isSaving || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    await session.saveNow();
    link.click();
  });
  const press = (selector: string) => () => page.querySelector<HTMLElement>(selector)?.click();
  onKeys({
    d: press("a[data-go=previous]"),
    f: press("a[data-go=next]"),
    "?": press("[data-open=keys]"),
  });
}

/** Other pages link here with a `spot` to look at, or a `run` to correct. */
async function followAddress(session: Session): Promise<void> {
  const url = new URL(location.href);
  const numbers = url.searchParams.get("spot")?.split(",").map(Number) ?? [];
  if (numbers.length === (opening.photo ? 3 : 4) && numbers.every(Number.isFinite)) {
    session.canvas.goTo(numbers.slice(0, -1), numbers.at(-1));
  }
  const run = Number(url.searchParams.get("run"));
  if (!run || session.isReadOnly) return;
  url.searchParams.delete("run");
  history.replaceState(null, "", url);
  if (run === opening.proposedBy) return;
  if (!session.saver.head && session.saver.state === "saved") return startFrom(session, run);
  const offer = find(session.page, "#offer");
  find(offer, "[data-accept]").onclick = () => {
    offer.hidden = true;
    startFrom(session, run).catch(showFailure);
  };
  offer.hidden = false;
}
