// Drawing a camera's scale and region on its photo. The form's fields hold the points.

import { find, on, press } from "../dom";

type Point = [x: number, y: number];
type Tool = "scale" | "region";

// By the field that holds a shape: how many points it takes, and how to draw it.
const SHAPES: Record<string, { most: number; hint: string }> = {
  line: { most: 2, hint: "Click both ends of something that you know the length of." },
  corners: {
    most: 4,
    hint: "Click the corners of a known rectangle, level with the lumps, in order around it.",
  },
  region: {
    most: 200,
    hint: "Click around the part to be sized, or leave it for the whole photo.",
  },
};
const TO_CHANGE = "Drag a point to move it, or click it and press the arrow keys or Delete.";
const ARROWS: Record<string, Point> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};
const MOST_ZOOM = 16;
// In screen pixels.
const [HANDLE_RADIUS, LETTER_HEIGHT] = [9, 14];

export function start(page: HTMLElement): void {
  const scale = find<HTMLSelectElement>(page, "[name=scale]");
  const showFields = () => {
    for (const part of page.querySelectorAll<HTMLElement>("[data-scale]")) {
      part.hidden = part.dataset.scale !== scale.value;
    }
  };
  scale.addEventListener("change", showFields);
  showFields();
  if (page.querySelector(".easel")) new Drawing(page, scale);
}

class Drawing {
  private readonly easel: HTMLElement;
  private readonly svg: SVGSVGElement;
  private tool: Tool = "scale";
  private zoom = 1;
  private dragged: number | null = null;

  constructor(
    private readonly page: HTMLElement,
    private readonly scale: HTMLSelectElement,
  ) {
    this.easel = find(page, ".easel");
    this.svg = this.easel.querySelector("svg") as SVGSVGElement;
    on(page, "click", "[data-tool]", (button) => this.choose(button.dataset.tool as Tool));
    on(page, "click", "[data-clear]", () => this.write([]));
    on(page, "click", "[data-zoom]", (button) => this.zoomBy(Number(button.dataset.zoom)));
    on(page, "change", "[name=scale]", () => this.choose("scale"));
    on(page, "input", "input", () => this.draw());
    on(page, "click", "image", (_, event) => this.add(this.pointAt(event)));
    on(page, "keydown", "circle", (handle, event) => this.nudge(Number(handle.dataset.at), event));
    on(page, "pointerdown", "circle", (handle, event) => {
      this.dragged = Number(handle.dataset.at);
      this.svg.setPointerCapture(event.pointerId);
      event.preventDefault();
      handle.focus();
    });
    this.svg.addEventListener("pointermove", (event) => {
      if (this.dragged !== null) this.move(this.dragged, this.pointAt(event));
    });
    this.svg.addEventListener("lostpointercapture", () => {
      this.dragged = null;
    });
    new ResizeObserver(() => this.draw()).observe(this.svg);
  }

  /** The field that a tool draws into. A scale that has no points starts as a line. */
  private shapeOf(tool: Tool): string {
    if (tool === "region") return tool;
    return this.scale.value in SHAPES ? this.scale.value : "line";
  }

  private read(tool = this.tool): Point[] {
    if (tool === "scale" && !(this.scale.value in SHAPES)) return [];
    const text = find<HTMLInputElement>(this.page, `[name=${this.shapeOf(tool)}]`).value;
    const numbers = (text.match(/-?[\d.]+/g) ?? []).map((word) => Number(word) || 0);
    return numbers.flatMap((y, at) => (at % 2 ? [[numbers[at - 1], y] as Point] : []));
  }

  private write(points: Point[]): void {
    const text = points.flat().map((value) => Number(value.toFixed(1)));
    find<HTMLInputElement>(this.page, `[name=${this.shapeOf(this.tool)}]`).value = text.join(" ");
    this.draw();
  }

  private choose(tool: Tool): void {
    this.tool = tool;
    this.draw();
  }

  private add(point: Point): void {
    const [points, shape] = [this.read(), this.shapeOf(this.tool)];
    if (points.length >= SHAPES[shape].most) return;
    if (this.tool === "scale" && this.scale.value !== shape) {
      this.scale.value = shape;
      this.scale.dispatchEvent(new Event("change"));
    }
    this.write([...points, point]);
    if (points.length + 1 === SHAPES[shape].most) {
      this.page.querySelector<HTMLElement>(`[name=${shape}_mm]`)?.focus();
    }
  }

  private move(at: number, [x, y]: Point): void {
    const { width, height } = this.svg.viewBox.baseVal;
    const points = this.read();
    points[at] = [Math.min(Math.max(x, 0), width), Math.min(Math.max(y, 0), height)];
    this.write(points);
    this.svg.querySelector<SVGElement>(`[data-at="${at}"]`)?.focus({ preventScroll: true });
  }

  private nudge(at: number, event: KeyboardEvent): void {
    const [points, step] = [this.read(), ARROWS[event.key]];
    if (step) this.move(at, [points[at][0] + step[0], points[at][1] + step[1]]);
    else if (["Delete", "Backspace"].includes(event.key)) {
      this.write(points.filter((_, other) => other !== at));
    } else return;
    event.preventDefault();
  }

  private pointAt({ clientX, clientY }: MouseEvent): Point {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(this.toScreen.inverse());
    return [x, y];
  }

  private get toScreen(): DOMMatrix {
    return this.svg.getScreenCTM() as DOMMatrix;
  }

  /** About the middle of what is in view. */
  private zoomBy(factor: number): void {
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = this.easel;
    const change = Math.min(Math.max(this.zoom * factor, 1), MOST_ZOOM) / this.zoom;
    this.zoom *= change;
    this.easel.style.setProperty("--zoom", String(this.zoom));
    this.easel.scrollTo(
      (scrollLeft + clientWidth / 2) * change - clientWidth / 2,
      (scrollTop + clientHeight / 2) * change - clientHeight / 2,
    );
  }

  private draw(): void {
    const marks = this.svg.querySelector("[data-marks]") as SVGElement;
    marks.replaceChildren(this.marksOf("region"), this.marksOf("scale"));
    press(this.page.querySelectorAll("[data-tool]"), (button) => button.dataset.tool === this.tool);
    const [{ most, hint }, count] = [SHAPES[this.shapeOf(this.tool)], this.read().length];
    find(this.page, "[data-hint]").textContent = count < Math.min(most, 4) ? hint : TO_CHANGE;
  }

  private marksOf(tool: Tool): SVGElement {
    const [points, isChosen, pixel] = [this.read(tool), tool === this.tool, 1 / this.toScreen.a];
    const group = element("g", { class: `of-${tool} ${isChosen ? "" : "is-idle"}` });
    group.append(element("polygon", { points: points.join(" ") }));
    for (const [at, [x, y]] of isChosen ? points.entries() : []) {
      const [radius, name] = [HANDLE_RADIUS * pixel, `Point ${at + 1}`];
      const handle = { cx: x, cy: y, r: radius, tabindex: 0, "data-at": at, "aria-label": name };
      const label = element("text", {
        x: x + radius,
        y: y - radius,
        "font-size": LETTER_HEIGHT * pixel,
      });
      label.textContent = tool === "scale" ? String(at + 1) : "";
      group.append(element("circle", handle), label);
    }
    return group;
  }
}

function element(tag: string, attributes: Record<string, string | number>): SVGElement {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  return made;
}
