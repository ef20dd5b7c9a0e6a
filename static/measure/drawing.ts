// Painting marks over the photo. Positions are the upright photo's, and sizes the screen's.

import { isClosed, KINDS, type Pixel, type Shape } from "./marks";

// As in pipelines/measure/pictures.py.
const COLOURS = { measured: "#e69f00", known: "#009e73", guide: "#56b4e9" };
const INK = "#14161c";

export class Painter {
  constructor(
    private readonly context: CanvasRenderingContext2D,
    private readonly matrix: DOMMatrix,
  ) {
    Object.assign(context, { lineJoin: "round", textAlign: "center", textBaseline: "middle" });
    context.font = '550 12px "Inter Variable", sans-serif';
  }

  grid(lines: Pixel[][]): void {
    this.context.beginPath();
    for (const line of lines) this.trace(line);
    this.stroke(`${INK}40`, 2.5);
    this.stroke(`${COLOURS.guide}c0`, 1);
  }

  shape(shape: Shape, look: { isSelected?: boolean; isOffer?: boolean } = {}): void {
    const { context } = this;
    const colour = COLOURS[KINDS[shape.kind].group];
    context.beginPath();
    this.trace(shape.points);
    if (isClosed(shape)) {
      context.closePath();
      context.fillStyle = `${colour}30`;
      context.fill();
    }
    context.setLineDash(look.isOffer ? [6, 5] : []);
    this.stroke(look.isSelected ? "#fff" : `${INK}b0`, look.isSelected ? 5 : 4);
    this.stroke(colour, 2);
    context.setLineDash([]);
    // The first side is the one that "width" means.
    if (shape.kind === "rectangle" && look.isSelected)
      this.label(shape.points.slice(0, 2), "width");
    for (const point of shape.points) this.ring(point, colour);
  }

  /** Open, so that what it marks can be seen. */
  ring(point: Pixel, colour = "#fff"): void {
    const { x, y } = this.onScreen(point);
    this.context.beginPath();
    this.context.arc(x, y, 5, 0, 2 * Math.PI);
    this.stroke(INK, 3.5);
    this.stroke(colour, 1.5);
  }

  label(points: Pixel[], text: string, isInside = false): void {
    if (!text) return;
    const { context } = this;
    const middle = Math.max((points.length >> 1) - 1, 0);
    const among = (isInside ? points : points.slice(middle, middle + 2)).map((p) =>
      this.onScreen(p),
    );
    const x = among.reduce((sum, point) => sum + point.x, 0) / among.length;
    const y = among.reduce((sum, point) => sum + point.y, 0) / among.length - (isInside ? 0 : 16);
    const width = context.measureText(text).width + 10;
    context.beginPath();
    context.roundRect(x - width / 2, y - 10, width, 20, 5);
    context.fillStyle = `${INK}e0`;
    context.fill();
    context.fillStyle = "#fff";
    context.fillText(text, x, y + 0.5);
  }

  private trace(points: Pixel[]): void {
    for (const [place, point] of points.entries()) {
      const { x, y } = this.onScreen(point);
      this.context[place ? "lineTo" : "moveTo"](x, y);
    }
  }

  private stroke(strokeStyle: string, lineWidth: number): void {
    Object.assign(this.context, { strokeStyle, lineWidth }).stroke();
  }

  private onScreen([x, y]: Pixel): DOMPoint {
    return this.matrix.transformPoint({ x, y });
  }
}
