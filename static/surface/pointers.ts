// Shares mouse, pen and fingers out between the tool and the camera.

import { MOUSE, TOUCH } from "three";
import { showFailure } from "../dom";
import type { Stage } from "../viewer/stage";
import type { Point } from "./spans";

const PEN_ERASER = 5;

/** One use of a tool, from press to release. */
export interface Gesture {
  move?(point: Point): void;
  end(point: Point): unknown;
  cancel?(): void;
}

interface Held {
  id: number;
  isFinger: boolean;
  gesture: Gesture;
}

export class Pointers {
  private held?: Held;
  /** Once there is a pen, fingers only move the camera, so that a resting hand paints nothing. */
  private hasPen = false;
  private isSpaceDown = false;
  /** The canvas's, when it was last pressed. Asking at every move would lay the page out again. */
  private corner: Point = { x: 0, y: 0 };

  /** Where `begin` gives no gesture, the press turns the model. */
  constructor(
    private readonly stage: Stage,
    private readonly begin: (point: Point, isErasing: boolean) => Gesture | undefined,
  ) {
    const { canvas, controls } = stage;
    controls.mouseButtons = { LEFT: MOUSE.ROTATE, MIDDLE: MOUSE.PAN, RIGHT: MOUSE.ROTATE };
    // This comes first, to set the camera's controls up before they see the event.
    canvas.addEventListener("pointerdown", (event) => this.press(event), { capture: true });
    canvas.addEventListener("pointermove", (event) => this.move(event));
    canvas.addEventListener("pointerup", (event) => this.release(event).catch(showFailure));
    canvas.addEventListener("pointercancel", ({ pointerId }) => {
      if (pointerId === this.held?.id) this.cancel();
    });
    for (const type of ["keydown", "keyup"] as const) {
      addEventListener(type, (event) => {
        if (event.key !== " ") return;
        this.isSpaceDown = type === "keydown";
        if (event.target === canvas || event.target === document.body) event.preventDefault();
      });
    }
    addEventListener("blur", () => {
      this.isSpaceDown = false;
    });
  }

  get isBusy(): boolean {
    return Boolean(this.held);
  }

  cancel(): void {
    this.held?.gesture.cancel?.();
    this.hold(undefined);
  }

  /** Under a mouse or a pen the camera stays still, whatever the fingers do. */
  private hold(held: Held | undefined): void {
    this.held = held;
    this.stage.controls.enabled = !held || held.isFinger;
  }

  private press(event: PointerEvent): void {
    const { controls, canvas } = this.stage;
    const { pointerId: id, pointerType: type, button } = event;
    const isFinger = type === "touch";
    this.hasPen ||= type === "pen";
    if (this.held && !this.held.isFinger) return;
    // A second finger shows that the first was the start of a pinch.
    this.cancel();
    this.corner = canvas.getBoundingClientRect();
    const isForTool = isFinger
      ? event.isPrimary && !this.hasPen
      : button === 0 || button === PEN_ERASER;
    const gesture =
      isForTool && !this.isSpaceDown
        ? this.begin(this.pointOf(event), button === PEN_ERASER)
        : undefined;
    if (event.isPrimary) {
      controls.touches = gesture
        ? { ONE: null, TWO: TOUCH.DOLLY_ROTATE }
        : { ONE: TOUCH.ROTATE, TWO: TOUCH.DOLLY_PAN };
    }
    if (!gesture) return;
    this.hold({ id, isFinger, gesture });
    canvas.setPointerCapture(id);
  }

  private move(event: PointerEvent): void {
    if (event.pointerId !== this.held?.id) return;
    // While a large model is drawn, the moves of a whole curve arrive as one event. Browsers give
    // them singly only to pages that are served securely.
    const steps = event.getCoalescedEvents?.() ?? [];
    for (const step of steps.length ? steps : [event]) this.held.gesture.move?.(this.pointOf(step));
  }

  private async release(event: PointerEvent): Promise<void> {
    if (event.pointerId !== this.held?.id) return;
    const { gesture } = this.held;
    this.hold(undefined);
    await gesture.end(this.pointOf(event));
  }

  private pointOf({ clientX, clientY }: PointerEvent): Point {
    return { x: clientX - this.corner.x, y: clientY - this.corner.y };
  }
}
