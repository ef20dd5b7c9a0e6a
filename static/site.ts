// Brings each page to life. An element asks for its code by name, with `data-widget`.

import htmx from "htmx.org";
import { closest, on, showFailure } from "./dom";

type Widget = { start(root: HTMLElement): void | Promise<void> };

const widgets: Record<string, () => Promise<Widget>> = {
  capture: () => import("./pages/capture"),
  dropzone: () => import("./upload/dropzone"),
  result: () => import("./pages/result"),
  review: () => import("./pages/review"),
  selection: () => import("./pages/selection"),
};

Object.assign(htmx.config, { allowEval: false, includeIndicatorStyles: false });

for (const root of document.querySelectorAll<HTMLElement>("[data-widget]")) {
  widgets[root.dataset.widget as string]()
    .then((widget) => widget.start(root))
    .catch(showFailure);
}

on(document, "click", "[data-open]", (button) => {
  (document.getElementById(button.dataset.open as string) as HTMLDialogElement).showModal();
});
on(document, "click", "[data-close]", (button) => button.closest("dialog")?.close());
on(document, "change", "[data-submit-on-change] select", (select) => {
  (closest(select, "form") as HTMLFormElement).requestSubmit();
});
for (const dialog of document.querySelectorAll<HTMLDialogElement>("dialog[data-opened]")) {
  dialog.showModal();
}
