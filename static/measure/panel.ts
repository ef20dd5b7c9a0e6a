// The lists of marks beside the photo, with their readings and what the solution rests on.

import { closest, find, on } from "../dom";
import type { Gauge } from "./gauge";
import { isPlane, KINDS, type Mark, newKey, type Setup, type Shape } from "./marks";
import type { Store } from "./store";

type Field = HTMLInputElement | HTMLSelectElement;

const PLANE_SOURCES: Record<string, string> = {
  lines: "the photo’s own lines",
  parallels: "your parallel lines",
  rectangle: "the rectangle alone",
};
const FOCAL_SOURCES: Record<string, string> = {
  user: "as you gave it",
  exif: "from EXIF",
  "vanishing points": "from the vanishing points",
  assumed: "assumed",
};

export class Panel extends EventTarget {
  /** The plane that new marks lie on. */
  plane = "";
  pointedAt?: Shape;
  private found: Shape[] = [];
  private selectedKey?: string;
  private readonly rows = new Map<string, HTMLElement>();

  constructor(
    private readonly page: HTMLElement,
    private readonly store: Store,
    private readonly gauge: Gauge,
  ) {
    super();
    for (const source of [store, gauge]) source.addEventListener("change", () => this.show());
    this.listen();
    this.show();
  }

  get selected(): Mark | undefined {
    return this.store.find(this.selectedKey);
  }

  /** What was found, and is no mark yet. */
  get offers(): Shape[] {
    const taken = new Set(this.store.marks.map(({ points }) => `${points}`));
    return this.found.filter(({ points }) => !taken.has(`${points}`));
  }

  offer(shapes: Shape[]): void {
    const others = this.found.filter(
      (old) => !shapes.some((s) => `${s.points}` === `${old.points}`),
    );
    this.found = [...others, ...shapes];
    this.show();
  }

  select(key: string, isNew = false): void {
    this.selectedKey = key;
    const mark = this.selected;
    if (mark && isNew && isPlane(mark)) this.plane = key;
    this.show();
    const row = this.rows.get(key);
    if (!(row && mark && isNew)) return;
    row.scrollIntoView({ block: "nearest" });
    const size = mark.kind === "rectangle" ? "width" : "length";
    if (KINDS[mark.kind].group === "known" && !mark[size]) find(row, `[name=${size}]`).focus();
  }

  private listen(): void {
    const { page, store } = this;
    const keyOf = (element: Element) => closest(element, "[data-key]").dataset.key as string;
    const change = (element: Element, changes: Partial<Mark>) =>
      store.put({ ...(store.find(keyOf(element)) as Mark), ...changes });
    on(page, "input", "input", (field) => field.toggleAttribute("data-typing", true));
    for (const type of ["change", "focusout"] as const) {
      on(page, type, "input", (field) => field.removeAttribute("data-typing"));
    }
    on(page, "click", "[data-key]", (row) => this.select(keyOf(row)));
    on(page, "focusin", "[data-key]", (row) => this.select(keyOf(row)));
    on(page, "click", "[data-remove]", (button) => change(button, { removed: true }));
    on(page, "change", "[data-key] [name]", (field) =>
      change(field, { [(field as Field).name]: this.typedIn(field as Field) }),
    );
    on(page, "change", "[data-setup]", (element) => {
      const field = element as Field;
      if (field.reportValidity()) store.set({ [field.name]: this.settingIn(field) });
    });
    on(page, "change", "[name=active-plane]", (field) => {
      this.plane = (field as Field).value;
    });
    on(page, "click", "[data-offer]", (button) => {
      const offer = this.found[Number(button.dataset.offer)];
      const mark = { ...offer, key: newKey(), plane: this.plane, version: 0 };
      store.put(mark);
      this.select(mark.key, true);
    });
    on(page, "pointerover", "aside *", (element) => {
      const button = element.closest<HTMLElement>("[data-offer]");
      this.pointedAt = this.found[Number(button?.dataset.offer)];
      this.dispatchEvent(new Event("change"));
    });
    // What is half typed counts too when the tab goes.
    addEventListener("pagehide", () => (document.activeElement as HTMLElement | null)?.blur());
  }

  /** A bare size gets its unit now, since that may be changed before the size is saved. */
  private typedIn(field: Field): string {
    const text = field.value.replace(/\s+/g, " ").trim();
    return "size" in field.dataset && /^[\d.,/\u2044 ]+$/.test(text.normalize("NFKC"))
      ? `${text} ${this.store.setup.unit}`
      : text;
  }

  private settingIn(field: Field): unknown {
    if (field.dataset.setup === "text") return this.typedIn(field);
    if (!field.value.trim()) return null;
    if (field.dataset.setup === "point") return field.value.split(",").map(Number);
    return field.dataset.setup === "number" ? Number(field.value) : field.value === "true";
  }

  private show(): void {
    const { page, store, gauge } = this;
    const { marks, setup } = store;
    const planes = marks.filter(isPlane);
    if (!planes.some(({ key }) => key === this.plane)) this.plane = "";
    Object.assign(page.dataset, { saving: store.state, planes: planes.length, busy: gauge.isBusy });
    for (const [key, row] of this.rows) {
      if (!marks.some((mark) => mark.key === key) && this.rows.delete(key)) row.remove();
    }
    for (const mark of marks) this.showMark(mark, planes);
    for (const field of page.querySelectorAll<Field>("[data-setup]")) {
      fillIn(field, String(setup[field.name as keyof Setup] ?? ""));
    }
    listPlanes(find(page, "[name=active-plane]"), planes, this.plane);
    this.showOffers();
    this.showSolution();
    this.dispatchEvent(new Event("change"));
  }

  private showMark(mark: Mark, planes: Mark[]): void {
    const row = this.rows.get(mark.key) ?? this.addRow(mark);
    const { answer } = this.gauge;
    const error = answer?.readings[mark.key]?.error;
    const isStale = this.store.saved.stale.includes(mark.key);
    row.ariaCurrent = String(mark.key === this.selectedKey);
    for (const field of row.querySelectorAll<Field>("input")) {
      fillIn(field, String(mark[field.name as keyof Mark] ?? ""));
    }
    const earlier = isPlane(mark) ? planes.slice(0, planes.indexOf(mark)) : planes;
    for (const select of row.querySelectorAll("select")) listPlanes(select, earlier, mark.plane);
    write(row, {
      reading: this.gauge.textOf(mark),
      error: error == null ? "" : `${error < 0 ? "−" : "+"}${Math.abs(100 * error).toFixed(1)}%`,
      fault:
        answer?.faults[mark.key] ?? (isStale ? "Drawn on an earlier file. Check its points." : ""),
    });
  }

  private addRow({ key, kind }: Mark): HTMLElement {
    const row = this.copyOf("#mark-row");
    for (const part of row.querySelectorAll<HTMLElement>("[data-kinds]")) {
      if (!part.dataset.kinds?.split(" ").includes(kind)) part.remove();
    }
    row.dataset.key = key;
    row
      .querySelector<HTMLAnchorElement>("a[download]")
      ?.setAttribute(
        "href",
        `${find<HTMLAnchorElement>(this.page, "#rectified").href}?plane=${key}`,
      );
    find(this.page, `[data-group=${KINDS[kind].group}]`).append(row);
    this.rows.set(key, row);
    return row;
  }

  private showOffers(): void {
    const [list, { offers }] = [find(this.page, "#offers"), this];
    const places = offers.map((offer) => this.found.indexOf(offer));
    if (list.dataset.shown === `${places} of ${this.found.length}`) return;
    list.dataset.shown = `${places} of ${this.found.length}`;
    const rows = offers.map((offer, number) => {
      const row = this.copyOf("#offer-row");
      row.dataset.offer = String(places[number]);
      write(row, { name: offer.name });
      return row;
    });
    list.replaceChildren(...rows);
  }

  private showSolution(): void {
    const { answer } = this.gauge;
    const { camera, planes, unit } = answer ?? {};
    find(this.page, "[data-refusal]").textContent = this.store.refusal;
    this.page.dataset.solved = String(Boolean(camera));
    write(this.page, {
      problem: answer?.problem,
      warnings: answer?.warnings.join("\n") ?? "",
      plane: PLANE_SOURCES[answer?.plane_source ?? ""],
      focal: camera
        ? `${Math.round(camera.focal_px)} px, ${FOCAL_SOURCES[camera.focal_source]}`
        : "",
      cropped: camera?.cropped ? "cropped" : "whole",
      squares: planes?.[""] ? `${Number(planes[""].grid_step.toPrecision(1))} ${unit}` : "",
    });
    if (this.store.saved.notes?.length)
      write(this.page, { notes: this.store.saved.notes.join("\n") });
  }

  private copyOf(selector: string): HTMLElement {
    const { content } = find<HTMLTemplateElement>(this.page, selector);
    return content.firstElementChild?.cloneNode(true) as HTMLElement;
  }
}

function write(root: HTMLElement, texts: Record<string, string | undefined>): void {
  for (const [name, text = ""] of Object.entries(texts)) {
    const element = root.querySelector(`[data-says=${name}]`);
    if (element && element.textContent !== text) element.textContent = text;
  }
}

/** Unless the user is typing there. */
function fillIn(field: Field, value: string): void {
  if (!("typing" in field.dataset)) field.value = value;
}

function listPlanes(select: HTMLSelectElement, planes: Mark[], chosen: string): void {
  const options = [
    new Option("The first wall", ""),
    ...planes.map((p) => new Option(p.name, p.key)),
  ];
  const listed = (all: Iterable<HTMLOptionElement>) => [...all].map((o) => o.outerHTML).join();
  if (listed(options) !== listed(select.options)) select.replaceChildren(...options);
  select.value = chosen;
}
