// What must work from the first paint, before the page's modules have arrived.

import { on } from "./dom";

// Light or dark: the system's choice until the user makes their own.
const system = matchMedia("(prefers-color-scheme: dark)");
const root = document.documentElement;

function applyTheme(): void {
  root.dataset.bsTheme = localStorage.getItem("theme") ?? (system.matches ? "dark" : "light");
}

applyTheme();
system.addEventListener("change", applyTheme);
on(document, "click", "[data-switch-theme]", () => {
  localStorage.setItem("theme", root.dataset.bsTheme === "dark" ? "light" : "dark");
  applyTheme();
});

on(document, "click", "[data-open]", (button) => {
  (document.getElementById(button.dataset.open as string) as HTMLDialogElement).showModal();
});
on(document, "click", "[data-close]", (button) => button.closest("dialog")?.close());
