// The photo, its mask and the tools' marks, each on a canvas of its own and drawn only when stale.

export type Painter = (context: CanvasRenderingContext2D) => void;

export class Layer {
  private isStale = false;

  constructor(
    readonly canvas: HTMLCanvasElement,
    private readonly paint: Painter,
  ) {}

  /** Draws before the next frame, once however often it is called. */
  invalidate(): void {
    if (!this.isStale) requestAnimationFrame(() => this.draw());
    this.isStale = true;
  }

  private draw(): void {
    this.isStale = false;
    const { canvas } = this;
    const width = Math.round(canvas.clientWidth * devicePixelRatio);
    const height = Math.round(canvas.clientHeight * devicePixelRatio);
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    const context = canvas.getContext("2d") as CanvasRenderingContext2D;
    context.reset();
    context.scale(devicePixelRatio, devicePixelRatio);
    this.paint(context);
  }
}
