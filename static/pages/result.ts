// A result's page: looking at it, mending it with a click, judging it and exporting it.

import { call, judge, type Run, request, runJob } from "../api";
import { find, on, onKeys, press, showFailure } from "../dom";
import type { Triple } from "../viewer/preview";
import { Toolbar } from "../viewer/toolbar";

interface Hints {
  keep: Triple[];
  remove: Triple[];
  subject: Triple | null;
  base: string;
}

/** From webapp/runs/views.py. */
interface Shown {
  run: number;
  capture: number;
  preview: string;
  up: Triple | null;
  settings: Hints;
}

type Tool = "keep" | "remove" | "subject";

const SPOT_COLOURS = { keep: 0x009e73, remove: 0xd55e00, subject: 0xcc79a7 };

export async function start(page: HTMLElement): Promise<void> {
  const { preview, up } = readShown(page);
  const result = new ResultPage(page);
  await result.attach(await Toolbar.open(find(page, ".viewer"), preview, up));
}

function readShown(page: HTMLElement): Shown {
  return JSON.parse(find(page, "#shown").textContent as string);
}

class ResultPage {
  private toolbar?: Toolbar;
  private tool?: Tool;
  private isBusy = false;

  /** All but mending works without the viewer, which a browser may lack the means for. */
  constructor(private readonly page: HTMLElement) {
    on(page, "click", "[data-verdict]", (button) => this.judge(button));
    on(page, "click", "[data-refine]", () => this.refineMasks());
    on(page, "submit", "#export form", (form, event) => {
      event.preventDefault();
      form.closest("dialog")?.close();
      const given = [...new FormData(form as HTMLFormElement)].filter(([, value]) => value !== "");
      return this.export(Object.fromEntries(given));
    });
    on(page, "click", "[data-real-size]", () => this.export({}));
    const clicking = (selector: string) => () => page.querySelector<HTMLElement>(selector)?.click();
    onKeys({
      a: clicking("[data-verdict=accepted][aria-pressed=false]"),
      r: clicking("[data-verdict=rejected][aria-pressed=false]"),
      k: clicking("[data-tool=keep]"),
      x: clicking("[data-tool=remove]"),
      o: clicking("[data-tool=subject]"),
      z: clicking("[data-undo]"),
      Escape: () => this.takeTool(undefined),
    });
  }

  async attach(toolbar: Toolbar): Promise<void> {
    const { page } = this;
    this.toolbar = toolbar;
    toolbar.setMode("after");
    await this.showLabels();
    toolbar.reveal();
    on(page, "click", "[data-tool]", ({ dataset }) => {
      this.takeTool(dataset.tool === this.tool ? undefined : (dataset.tool as Tool));
    });
    on(page, "click", "[data-base]", ({ dataset }) => this.mend({ base: dataset.base }));
    on(page, "click", "[data-undo]", (button) => this.undo(button.dataset.undo as string));
    on(page, "click", "[data-photo]", (link, event) => {
      const looking = toolbar.lookThroughPhoto(link.dataset.photo as string);
      if (looking) event.preventDefault();
      return looking;
    });
    addEventListener("popstate", () => this.load(location.href).catch(showFailure));
  }

  private get shown(): Shown {
    return readShown(this.page);
  }

  private takeTool(tool: Tool | undefined): void {
    const { toolbar } = this;
    if (!toolbar) return;
    this.tool = tool;
    if (tool) toolbar.ruler?.hold(false);
    press(this.page.querySelectorAll("[data-tool]"), (button) => button.dataset.tool === tool);
    find(this.page, ".viewer").dataset.tool = tool ?? "";
    toolbar.onPick = tool && ((spot) => this.mend(this.hintAt(tool, spot)));
    // What was cut away has to be in sight to be clicked.
    if (tool && tool !== "remove" && toolbar.mode === "after") toolbar.setMode("labels");
  }

  private hintAt(tool: Tool, spot: Triple): Partial<Hints> {
    if (tool === "subject") return { subject: spot };
    // A click beside an opposite one is a change of mind.
    const { settings } = this.shown;
    const opposite = tool === "keep" ? "remove" : "keep";
    const standing = settings[opposite].filter((at) => !this.toolbar?.viewer.areNear(at, spot));
    return { [tool]: [...settings[tool], spot], [opposite]: standing };
  }

  private mend(hints: Partial<Hints>): Promise<void> {
    const { capture, run: parent, settings } = this.shown;
    // Refining takes the network and minutes; a click should take neither.
    const start = { parent, settings: { ...settings, ...hints, refine_masks: false } };
    return this.whileBusy(async (onStage) => {
      await this.go((await runJob(capture, "isolate", start, onStage)).page);
    });
  }

  private undo(parentPage: string): Promise<void> {
    return this.whileBusy(async () => {
      await call("POST", `/runs/${this.shown.run}/undo`);
      await this.go(parentPage);
    });
  }

  private async refineMasks(): Promise<void> {
    const { capture, run: parent, settings } = this.shown;
    const start = { parent, settings: { ...settings, refine_masks: true } };
    location.assign((await call<Run>("POST", `/captures/${capture}/runs/isolate`, start)).page);
  }

  private export(settings: object): Promise<void> {
    const { capture, run: parent } = this.shown;
    return this.whileBusy(async (onStage) => {
      const run = await runJob(capture, "export", { parent, settings }, onStage);
      location.assign(`/api/runs/${run.id}/download/export`);
      if (run.result.warnings.length) showFailure(run.result.warnings.join(" "));
    });
  }

  private async judge(button: HTMLElement): Promise<void> {
    const verdict = button.ariaPressed === "true" ? null : (button.dataset.verdict as string);
    await judge(this.shown.run, verdict);
    press(this.page.querySelectorAll("[data-verdict]"), (b) => b.dataset.verdict === verdict);
    if (verdict === "accepted") this.page.querySelector("[data-standing]")?.remove();
  }

  private async whileBusy(act: (onStage: (stage: string) => void) => Promise<void>): Promise<void> {
    if (this.isBusy) return;
    const notice = find(this.page, "[data-busy]");
    this.isBusy = true;
    try {
      await act((stage) => {
        find(notice, "[data-stage]").textContent = `${stage}…`;
        notice.hidden = false;
      });
    } finally {
      this.isBusy = false;
      notice.hidden = true;
    }
  }

  private async go(url: string): Promise<void> {
    await this.load(url);
    history.pushState(null, "", url);
  }

  /** Shows another result of the same capture, and leaves the view as the user has it. */
  private async load(url: string): Promise<void> {
    const html = await (await request(url)).text();
    const panel = new DOMParser().parseFromString(html, "text/html").querySelector("#panel");
    if (!panel) return location.assign(url);
    const focused = document.activeElement?.id;
    find(this.page, "#panel").replaceChildren(...panel.childNodes);
    if (focused) document.getElementById(focused)?.focus();
    this.takeTool(this.tool);
    await this.showLabels();
  }

  private async showLabels(): Promise<void> {
    const { toolbar } = this;
    const { run, settings } = this.shown;
    const response = await request(`/api/runs/${run}/preview-labels`);
    const verdicts = new Uint8Array(await response.arrayBuffer());
    if (!toolbar || run !== this.shown.run) return;
    toolbar.viewer.setVerdicts(verdicts);
    const spots = { ...settings, subject: settings.subject ? [settings.subject] : [] };
    toolbar.viewer.setSpots(
      Object.entries(SPOT_COLOURS).flatMap(([tool, colour]) =>
        spots[tool as Tool].map((at) => ({ at, colour })),
      ),
    );
    this.page.dataset.run = String(run);
    toolbar.pictures = `/api/runs/${run}/pictures`;
    if (toolbar.viewer.shotIndex !== undefined) await toolbar.lookThrough(toolbar.viewer.shotIndex);
  }
}
