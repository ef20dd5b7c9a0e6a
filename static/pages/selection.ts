// Ticking tiles, to act on many at once.

import { find, on } from "../dom";

const BOXES = ".tile > [type=checkbox]";

export function start(form: HTMLElement): void {
  const all = find<HTMLInputElement>(form, "[name=all]");
  const boxes = () => [...form.querySelectorAll<HTMLInputElement>(BOXES)];
  const ticked = new Set<string>();

  function show(): void {
    for (const box of boxes()) box.checked = all.checked || ticked.has(box.value);
    const count = all.checked ? Number(find(form, "#grid").dataset.count) : ticked.size;
    all.indeterminate = !all.checked && count > 0;
    find(form, "[data-selected]").textContent = count ? `${count} selected` : "Select all";
    find<HTMLFieldSetElement>(form, "fieldset").disabled = !count;
  }

  on(form, "change", `[name=all], ${BOXES}`, (box) => {
    ticked.clear();
    if (box !== all) {
      all.checked = false;
      for (const each of boxes()) if (each.checked) ticked.add(each.value);
    }
    show();
  });
  // Enter in the tag box would press the form's first button, which starts runs.
  on(form, "keydown", "[name=tags]", (_, event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    find(form, "[value=tag]").click();
  });
  // The grid is replaced while runs are working.
  form.addEventListener("htmx:afterSwap", show);
  show();
}
