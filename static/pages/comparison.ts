// A comparison's page: errors on the model and on photos, and the way from one to the next.

import { Loupe } from "../compare/loupe";
import { Models } from "../compare/models";
import type { Shown, Subject, View } from "../compare/shown";
import { find, on, onKeys, press } from "../dom";
import { Legend } from "../viewer/legend";
import { encodePath } from "../viewer/toolbar";
import type { Viewer } from "../viewer/viewer";

const COLOURS_KEY = "error-colours";

export async function start(page: HTMLElement): Promise<void> {
  const shown: Shown = JSON.parse(find(page, "#shown").textContent as string);
  await new ComparisonPage(page, shown).showSubject(shown.mistakes.surface ? "surface" : "photos");
}

class ComparisonPage {
  private subject: Subject = "photos";
  private view: View = "errors";
  private photo = 0;
  /** The mistake in sight, for each subject. */
  private readonly places = { surface: -1, photos: -1 };
  private readonly loupe?: Loupe;
  private opening?: Promise<Models>;
  private models?: Models;
  private readonly viewers: Viewer[] = [];
  private readonly legends: Record<"errors" | "classes", Legend>;
  private readonly published: HTMLInputElement;

  constructor(
    private readonly page: HTMLElement,
    private readonly shown: Shown,
  ) {
    const legend = (name: string) => new Legend(find(page, `[data-legend=${name}]`), this.viewers);
    this.legends = { errors: legend("errors"), classes: legend("classes") };
    if (shown.photos.length) this.loupe = new Loupe(this.all(".loupe"));
    this.published = find(page, "[name=published]");
    this.published.checked = localStorage.getItem(COLOURS_KEY) === "published";
    on(page, "change", "[name=published]", (box) => {
      localStorage.setItem(COLOURS_KEY, this.colours);
      box.blur();
      return this.refresh();
    });
    on(page, "click", "button[data-subject]", (b) =>
      this.showSubject(b.dataset.subject as Subject),
    );
    on(page, "click", "[data-view]", ({ dataset }) => {
      this.view = dataset.view as View;
      return this.refresh();
    });
    on(page, "click", "[data-mistake]", ({ dataset }) => this.stepMistake(Number(dataset.mistake)));
    on(page, "click", "[data-leaf]", ({ dataset }) =>
      this.showPhoto(this.photo + Number(dataset.leaf)),
    );
    on(page, "click", "[data-photo]", ({ dataset }, event) => {
      event.preventDefault();
      return this.showPhoto(this.indexOf(dataset.photo as string));
    });
    this.listenForKeys();
  }

  async showSubject(subject: Subject): Promise<void> {
    this.subject = subject;
    this.page.dataset.subject = subject;
    press(this.all("button[data-subject]"), (button) => button.dataset.subject === subject);
    if (subject === "surface" && !this.opening) {
      this.opening = Models.open(this.page, this.shown);
      this.models = await this.opening;
      this.viewers.push(...this.models.viewers);
    }
    await this.refresh();
  }

  private listenForKeys(): void {
    const clicking = (selector: string) => () => this.all(selector)[0]?.click();
    const inSight = (selector: string) => () =>
      clicking(`[data-of=${this.subject}] :is(${selector})`)();
    onKeys({
      m: clicking("button[data-subject=surface]"),
      p: clicking("button[data-subject=photos]"),
      1: clicking("[data-view=errors]"),
      2: clicking("[data-view=classes]"),
      3: clicking("[data-view=plain]"),
      n: inSight("[data-mistake='1']"),
      b: inSight("[data-mistake='-1']"),
      e: inSight("[data-mistake-card]:not([hidden]) a"),
      "[": inSight("[data-leaf='-1'], [data-step='-1']"),
      "]": inSight("[data-leaf='1'], [data-step='1']"),
      f: inSight("[data-leaf='0'], [data-reset]"),
    });
  }

  private get colours(): "default" | "published" {
    return this.published.checked ? "published" : "default";
  }

  /** The address of each pane's pictures, up to their size. */
  private get pictures(): string[] {
    const look = this.view === "errors" ? this.colours : "classes";
    return this.shown.panes.map(({ address }) =>
      this.view === "plain"
        ? `/api/versions/${this.shown.version}/pictures`
        : `${address}/pictures/${look}`,
    );
  }

  private async refresh(): Promise<void> {
    const { view, pictures, shown } = this;
    press(this.all("[data-view]"), (button) => button.dataset.view === view);
    const legend = view === "classes" ? "classes" : "errors";
    for (const each of this.all("[data-legend]")) each.hidden = each.dataset.legend !== legend;
    for (const { dataset } of this.all("[data-legend=errors] [data-label]")) {
      dataset.colour = shown.palettes[this.colours][Number(dataset.label)];
    }
    this.legends[legend].refresh();
    if (this.subject === "surface") return this.models?.show(view, pictures[0]);

    const { name, path } = shown.photos[this.photo];
    this.loupe?.show(pictures.map((address) => `${address}/large/${encodePath(path)}`));
    find(this.page, "[data-photo-title]").textContent = name;
    for (const link of this.all("[data-photo]")) {
      link.ariaCurrent = String(link.dataset.photo === path);
      const thumbnail = `${pictures[0]}/thumbnail/${encodePath(link.dataset.photo as string)}`;
      find<HTMLImageElement>(link, "img").src = thumbnail;
    }
  }

  private showPhoto(index: number, spot?: number[]): Promise<void> {
    this.photo = (index + this.shown.photos.length) % this.shown.photos.length;
    this.loupe?.goTo(spot);
    return this.refresh();
  }

  private async stepMistake(by: number): Promise<void> {
    const { subject, places } = this;
    const mistakes = this.shown.mistakes[subject] ?? [];
    places[subject] =
      places[subject] < 0 ? 0 : (places[subject] + by + mistakes.length) % mistakes.length;
    const within = `[data-of=${subject}]`;
    this.all(`${within} [data-mistake-card]`).forEach((card, i) => {
      card.hidden = i !== places[subject];
    });
    find(this.page, `${within} [data-mistake-title]`).textContent = "Next error";
    const { spot, radius, path, upright } = mistakes[places[subject]];
    if (subject === "photos") await this.showPhoto(this.indexOf(path), upright);
    else (await this.opening)?.toolbar.viewer.frameSpot(spot, radius);
  }

  private indexOf(path: string): number {
    return this.shown.photos.findIndex((photo) => photo.path === path);
  }

  private all(selector: string): HTMLElement[] {
    return [...this.page.querySelectorAll<HTMLElement>(selector)];
  }
}
