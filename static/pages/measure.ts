// The page on which a photo is measured.

import { call } from "../api";
import { find, on, onKeys } from "../dom";
import { Canvas } from "../measure/canvas";
import { Gauge } from "../measure/gauge";
import { KINDS, type Opening, type Pixel, type Shape } from "../measure/marks";
import { Panel } from "../measure/panel";
import type { Nib } from "../measure/pen";
import { Store } from "../measure/store";

interface Hints {
  corners: Pixel[];
  offers: Shape[];
}

const TOOL_KEYS = { v: "move", l: "segment", p: "polyline", a: "area", k: "length" } as const;

export async function start(page: HTMLElement): Promise<void> {
  const opening: Opening = JSON.parse(find(page, "#opening").textContent as string);
  const store = new Store(opening);
  const gauge = new Gauge(opening.item, store);
  const panel = new Panel(page, store, gauge);
  const root = find(page, ".viewer");
  const canvas = new Canvas(root, opening, store, gauge, panel);
  const hasScale = store.marks.some(({ kind }) => KINDS[kind].group === "known");
  canvas.take(opening.mayEdit ? (hasScale ? "segment" : "length") : "move");
  waitForSaving(page, store);
  await canvas.open().catch((error) => {
    root.dataset.state = "failed";
    throw error;
  });
  if (!opening.mayEdit) return;
  offerEditing(page, store, panel, canvas);
  offerFinding(page, opening.item, panel);
  const hints = await call<Hints>("GET", `/items/${opening.item}/hints`);
  canvas.corners = hints.corners;
  panel.offer(hints.offers);
}

function offerEditing(page: HTMLElement, store: Store, panel: Panel, canvas: Canvas): void {
  const remove = () => {
    const { selected } = panel;
    if (canvas.pen.points.pop()) canvas.redraw();
    else if (selected) store.put({ ...selected, removed: true });
  };
  on(page, "click", "[data-take]", (button) => canvas.take(button.dataset.take as Nib));
  on(page, "click", "[data-undo]", (button) => store.undo(button.dataset.undo === "back"));
  on(page, "click", "[data-discard]", () => store.discard());
  const takers = Object.entries(TOOL_KEYS).map(([key, tool]) => [key, () => canvas.take(tool)]);
  onKeys({ ...Object.fromEntries(takers), Delete: remove, Backspace: remove });
  on(document, "keydown", "body", (_, event) => {
    const key = (event.ctrlKey || event.metaKey) && event.key.toLowerCase();
    if ((key !== "z" && key !== "y") || (event.target as Element).matches("[data-typing]")) return;
    event.preventDefault();
    store.undo(key === "z" && !event.shiftKey);
  });
}

function offerFinding(page: HTMLElement, item: number, panel: Panel): void {
  on(page, "click", "[data-find]", async (button) => {
    const model = Number(button.dataset.find);
    button.classList.add("btn-loading");
    const asking = call<Hints>("POST", `/items/${item}/find-references`, { model });
    const { offers } = await asking.finally(() => button.classList.remove("btn-loading"));
    if (!offers.length) throw new Error("The model finds none of its references in this photo.");
    panel.offer(offers);
  });
}

/** Exports and runs are made from the saved marks. */
function waitForSaving(page: HTMLElement, store: Store): void {
  const saved = async (event: Event) => {
    event.preventDefault();
    if (!(await store.flush())) throw new Error("Your marks have to be saved first.");
  };
  on(page, "click", "a[download]", async (link, event) => {
    if (store.state === "saved") return;
    await saved(event);
    link.click();
  });
  on(page, "submit", "#run form", async (form, event) => {
    await saved(event);
    (form as HTMLFormElement).submit();
  });
}
