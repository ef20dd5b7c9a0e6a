// Someone else saved first. The user looks at both, and at the two combined, and keeps one.

import { pause } from "../api";
import { find, press } from "../dom";
import type { Runs } from "./canvas";
import { merge } from "./merge";
import { labelsOf, orBlank } from "./opening";
import type { Conflict } from "./saver";
import type { Session } from "./session";

export async function settleConflict(
  session: Session,
  base: number | null,
  { latest, yours }: Conflict,
): Promise<void> {
  session.comeBack();
  const mine = session.canvas.runs();
  session.lookAt(mine);
  const [before, theirs] = await Promise.all([base, latest.id].map(insistOnLabels));
  const choices: Record<string, Runs> = { mine, theirs, both: merge(before, mine, theirs) };

  const notice = find(session.page, "#conflict");
  find(notice, "[data-author]").textContent = latest.author;
  const chosen = await choose(notice, (name) => session.lookAt(choices[name]));
  session.saver.rebase(latest.id);
  const origin = { assisted: yours.assisted, source_run: yours.source_run_id ?? undefined };
  session.replace(choices[chosen], chosen === "theirs" ? {} : origin);
}

function choose(notice: HTMLElement, show: (name: string) => void): Promise<string> {
  const buttons = [...notice.querySelectorAll<HTMLElement>("[data-side]")];
  return new Promise((resolve) => {
    for (const button of buttons) {
      button.onclick = () => {
        const name = button.dataset.side as string;
        press(buttons, (each) => each === button);
        show(name);
        find(notice, "[data-keep]").onclick = () => {
          notice.hidden = true;
          resolve(name);
        };
      };
    }
    buttons[0].click();
    notice.hidden = false;
  });
}

/** There is no way on without them, so a lost connection only delays this. */
async function insistOnLabels(revision: number | null): Promise<Runs> {
  for (;;) {
    const runs = await labelsOf(revision).catch(() => pause(2000));
    if (runs) return orBlank(runs);
  }
}
