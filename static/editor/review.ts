// Submitting, approving, sending back and commenting, from the editor.

import { call } from "../api";
import { closest, find, on } from "../dom";
import type { Spot } from "./canvas";
import { itemPath } from "./opening";
import type { Session } from "./session";

export function offerReview(session: Session): void {
  const { page } = session;
  const form = find<HTMLFormElement>(page, "#comment");
  const text = find<HTMLTextAreaElement>(form, "textarea");
  let spot: Spot | null = null;

  async function setState(state: string, comment?: object): Promise<void> {
    await session.saveNow();
    await call("PUT", `/revisions/${session.saver.head}/state`, { state, comment });
    await session.refresh();
  }

  function pin(at: Spot | null): void {
    spot = at;
    form.dataset.pin = at ? "placed" : "none";
    session.showPins(at);
  }

  function closeForm(): void {
    form.reset();
    form.hidden = true;
    pin(null);
  }

  on(page, "click", "[data-set-state]", async (button) => {
    await session.saveNow();
    // A photo without the object is worth saying too.
    if (!session.saver.head) session.changed();
    await setState(button.dataset.setState as string);
    page.querySelector<HTMLElement>("a[data-go=next]")?.click();
  });
  on(page, "click", "[data-write]", () => {
    form.hidden = false;
    text.focus();
  });
  on(form, "click", "[data-place]", async () => {
    form.dataset.pin = "picking";
    pin(await session.canvas.pickSpot());
    text.focus();
  });
  on(form, "click", "[data-cancel]", closeForm);
  on(form, "submit", "form", async (_, event) => {
    event.preventDefault();
    const comment = { text: text.value, spot };
    if (event.submitter?.dataset.sendBack === undefined) {
      await call("POST", itemPath("comments"), comment);
      await session.refresh();
    } else await setState("sent_back", comment);
    closeForm();
  });
  on(page, "click", "[data-resolve]", async (button) => {
    const id = closest(button, "[data-comment]").dataset.comment;
    await call("POST", itemPath(`comments/${id}/resolve`));
    await session.refresh();
  });
  on(page, "click", "[data-spot]", (button) => session.canvas.goTo(spotOf(button)));
}

export function spotOf(button: HTMLElement): Spot {
  return (button.dataset.spot as string).split(",").map(Number);
}
