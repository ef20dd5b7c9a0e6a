// Brings each page to life. An element names its code, a module in pages/, with `data-widget`.

import htmx from "htmx.org";
import { closest, on, showFailure } from "./dom";

type Widget = { start(root: HTMLElement): void | Promise<void> };

Object.assign(htmx.config, {
  allowEval: false,
  includeIndicatorStyles: false,
  attributesToSettle: ["class"],
});

// The content security policy forbids `style` attributes, so templates write `data-style`.
function applyStyles(): void {
  for (const element of document.querySelectorAll<HTMLElement>("[data-style]:not([style])")) {
    element.style.cssText = element.dataset.style as string;
  }
}
applyStyles();
new MutationObserver(applyStyles).observe(document.body, { childList: true, subtree: true });

for (const root of document.querySelectorAll<HTMLElement>("[data-widget]")) {
  import(`./pages/${root.dataset.widget}.ts`)
    .then((widget: Widget) => widget.start(root))
    .catch(showFailure);
}

on(document, "change", "[data-submit-on-change] select", (select) => {
  (closest(select, "form") as HTMLFormElement).requestSubmit();
});
for (const dialog of document.querySelectorAll<HTMLDialogElement>("dialog[data-opened]")) {
  dialog.showModal();
}
