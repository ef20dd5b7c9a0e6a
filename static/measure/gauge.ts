// Keeps the readings up with the marks. The server solves; a point on the move is placed here.

import { call, pause } from "../api";
import { KINDS, type Mark, type Pixel } from "./marks";
import { type Lens, type Plane, sizeOf } from "./sizes";
import type { Store } from "./store";

export interface Readings {
  unit: string;
  problem: string;
  warnings: string[];
  faults: Record<string, string>;
  readings: Record<string, { text: string; error: number | null }>;
  plane_source: string;
  camera: { focal_px: number; focal_source: string; cropped: boolean } | null;
  lens: Lens | null;
  planes: Record<string, Plane & { grid: Pixel[][]; grid_step: number }>;
}

const RETRY_MILLISECONDS = 2000;

export class Gauge extends EventTarget {
  answer?: Readings;
  isBusy = false;
  /** The marks that the answer is for. */
  private answered: Mark[] = [];
  private asked = "";

  constructor(
    private readonly item: number,
    private readonly store: Store,
  ) {
    super();
    store.addEventListener("change", () => this.catchUp());
    this.catchUp();
  }

  /** With its interval, once the server has seen the mark where it is. */
  textOf(mark: Omit<Mark, "version">): string {
    const { answer } = this;
    const plane = answer?.planes[mark.plane];
    if (!answer?.lens || !plane || KINDS[mark.kind].group !== "measured") return "";
    const seen = this.answered.find(({ key }) => key === mark.key);
    if (seen?.plane === mark.plane && `${seen.points}` === `${mark.points}`) {
      return answer.readings[mark.key]?.text ?? "";
    }
    const isArea = mark.kind === "area";
    const size = sizeOf(answer.lens, plane, mark.points, isArea);
    return size ? `${Number(size.toPrecision(4))} ${answer.unit}${isArea ? "²" : ""}` : "";
  }

  /** One question at a time, each about the marks as they then are. */
  private async catchUp(): Promise<void> {
    const { setup, marks } = this.store;
    const plain = marks.map(({ version, editor, step, ...content }) => content);
    const question = JSON.stringify([setup, plain]);
    if (this.isBusy || question === this.asked) return;
    this.isBusy = true;
    try {
      this.answer = await call("POST", `/items/${this.item}/readings`, { setup, marks: plain });
      [this.answered, this.asked] = [marks, question];
    } catch {
      await pause(RETRY_MILLISECONDS); // The store says what is wrong, since it fails alike.
    }
    this.isBusy = false;
    this.catchUp();
    this.dispatchEvent(new Event("change"));
  }
}
