// A part beside one of its matches, under linked cameras.

import { PartPane } from "../compare/parts";
import { closest, find, on, onKeys } from "../dom";
import { showingFailure } from "../viewer/failure";

export async function start(page: HTMLElement): Promise<void> {
  const roots = [...page.querySelectorAll<HTMLElement>(".viewer")];
  const [own, other]: (PartPane | undefined)[] = await Promise.all(
    roots.map((root) => showingFailure(root, async () => new PartPane(root))),
  );
  if (!own) return;
  if (other) {
    own.stage.link(other.stage);
    on(page, "click", "[data-match] button", (button) => {
      const tile = closest(button, "[data-match]");
      find(page, "[data-match][aria-current]").ariaCurrent = null;
      tile.ariaCurrent = "true";
      const size = find(tile, "[data-size]").cloneNode(true);
      const pane = closest(roots[1], ".pane");
      find(pane, "[data-title]").replaceChildren(`${button.textContent} `, size);
      pane.scrollIntoView({ block: "nearest", behavior: "smooth" });
      return other.show(tile.dataset.match);
    });
  }
  onKeys({ f: () => own.frame() });
  await Promise.all([own.show().then(() => own.frame()), other?.show()]);
}
