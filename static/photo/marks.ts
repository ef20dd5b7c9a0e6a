// What tools draw over the photo while they work. Positions are in the photo's pixels, and sizes
// in the screen's.

import type { Point } from "./shapes";

export class Marks {
  constructor(
    private readonly context: CanvasRenderingContext2D,
    private readonly matrix: DOMMatrix,
  ) {}

  ring(centre: Point, radius: number): void {
    this.circle(centre, radius);
    this.outline();
  }

  line(points: Point[]): void {
    this.context.beginPath();
    for (const { x, y } of points.map((point) => this.matrix.transformPoint(point))) {
      this.context.lineTo(x, y);
    }
    this.outline();
  }

  badge(centre: Point, colour: string, text: string, radius = 8): void {
    const { x, y } = this.circle(centre, radius);
    const { context } = this;
    this.outline();
    context.fillStyle = colour;
    context.fill();
    context.fillStyle = "#fff";
    context.font = `600 ${radius * 1.4}px "Inter Variable", sans-serif`;
    context.textAlign = "center";
    context.textBaseline = "middle";
    context.fillText(text, x, y + 0.5);
  }

  private circle(centre: Point, radius: number): Point {
    const at = this.matrix.transformPoint(centre);
    this.context.beginPath();
    this.context.arc(at.x, at.y, radius, 0, 2 * Math.PI);
    return at;
  }

  /** White on black, which shows on any photo. */
  private outline(): void {
    this.context.lineJoin = "round";
    for (const [strokeStyle, lineWidth] of [
      ["rgb(0 0 0 / 60%)", 3.5],
      ["#fff", 1.5],
    ]) {
      Object.assign(this.context, { strokeStyle, lineWidth }).stroke();
    }
  }
}
