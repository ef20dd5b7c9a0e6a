// The labelled parts of a capture: its classes in their colours, and a box around each part.

import { judge, request } from "../api";
import { closest, find, on, onKeys, press } from "../dom";
import type { Box } from "../viewer/boxes";
import { Legend } from "../viewer/legend";
import type { Triple } from "../viewer/preview";
import { Toolbar } from "../viewer/toolbar";

/** From webapp/parts/views.py. */
interface Shown {
  run: number;
  preview: string;
  up: Triple | null;
  parts: (Box & { class: number })[];
}

export async function start(page: HTMLElement): Promise<void> {
  const { run, preview, up, parts }: Shown = JSON.parse(find(page, "#shown").textContent as string);
  on(page, "click", "[data-verdict]", async (button) => {
    const verdict = button.ariaPressed === "true" ? null : (button.dataset.verdict as string);
    await judge(run, verdict);
    press(page.querySelectorAll("[data-verdict]"), (other) => other.dataset.verdict === verdict);
  });

  const [toolbar, labels] = await Promise.all([
    Toolbar.open(find(page, ".viewer"), preview, up),
    request(`/api/runs/${run}/preview-labels`).then((response) => response.arrayBuffer()),
  ]);
  const { viewer } = toolbar;
  const boxes = parts.map((part) => ({ ...part, label: part.class }));
  viewer.setVerdicts(new Uint8Array(labels));
  viewer.setBoxes(boxes);
  new Legend(page, [viewer]);
  toolbar.setMode("labels");
  toolbar.pictures = `/api/runs/${run}/pictures`;
  toolbar.reveal();

  on(page, "click", "[data-boxes]", (button) => {
    const areShown = button.ariaPressed !== "true";
    button.ariaPressed = String(areShown);
    viewer.setBoxes(areShown ? boxes : []);
  });
  on(page, "click", "[data-frame]", (button) => {
    const { centre, size } = boxes[Number(closest(button, "[data-part]").dataset.part)];
    viewer.frameSpot(centre, Math.hypot(...size) / 2);
  });
  onKeys({ b: () => find(page, "[data-boxes]").click() });
}
