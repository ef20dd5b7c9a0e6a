// Looking at earlier revisions, and restoring one.

import { fill } from "../api";
import { find, on, press, showFailure } from "../dom";
import type { Runs } from "./canvas";
import { fits, itemPath, labelsOf } from "./opening";
import type { Session } from "./session";

export function offerHistory(session: Session): void {
  const details = find<HTMLDetailsElement>(session.page, "#history");
  const [list, notice] = [find(details, "div"), find(session.page, "#looking-back")];
  let shown: { id: number; runs: Runs } | null = null;

  function load(page = "1"): void {
    const url = new URL(itemPath("history"), location.href);
    url.searchParams.set("page", page);
    if (details.open) fill(list, url.href).catch(showFailure);
  }

  function look(at: typeof shown): void {
    shown = at;
    notice.hidden = !at;
    press(list.querySelectorAll("[data-revision]"), (b) => Number(b.dataset.revision) === at?.id);
    if (at) session.lookAt(at.runs);
    else session.comeBack();
  }

  details.addEventListener("toggle", () => load());
  session.page.addEventListener("refreshed", () => load());
  on(list, "click", "[data-page]", (button) => load(button.dataset.page));
  on(list, "click", "[data-revision]", async (button) => {
    const id = Number(button.dataset.revision);
    const runs = await labelsOf(id);
    await session.saveNow();
    if (!fits(runs)) throw new Error("That was drawn on an earlier file, of another size.");
    find(notice, "[data-title]").textContent = button.dataset.title as string;
    notice.querySelector("[data-make-result]")?.setAttribute("data-make-result", String(id));
    look({ id, runs });
  });
  on(notice, "click", "[data-come-back]", () => look(null));
  on(notice, "click", "[data-restore]", () => {
    const restored = shown;
    look(null);
    if (restored) session.replace(restored.runs, { restores: restored.id });
  });
}
