// Mouse, pen and fingers: which of their movements draw, and which move the view.

import type { Point } from "./shapes";
import type { Press, Tool } from "./tools/tool";
import type { View } from "./view";

const MIDDLE_BUTTON = 1;
const RIGHT_BUTTON = 2;
const PEN_ERASER = 5;
const ARROWS: Record<string, Point> = {
  ArrowLeft: { x: 60, y: 0 },
  ArrowRight: { x: -60, y: 0 },
  ArrowUp: { x: 0, y: 60 },
  ArrowDown: { x: 0, y: -60 },
};

/** `currentTool` gives none where dragging should move the view. */
export function followGestures(
  element: HTMLElement,
  view: View,
  currentTool: () => Tool | undefined,
  hovered: (at: Point | null) => void,
): void {
  const moving = new Map<number, Point>();
  let drawing: { pointer: number; tool: Tool; at: Point; isTouch: boolean } | null = null;
  let isSpaceDown = false;
  // Someone with a pen rests a hand on the screen, so from then on fingers only move the view.
  let hasPen = false;

  const client = (event: MouseEvent): Point => ({ x: event.clientX, y: event.clientY });
  const press = (event: PointerEvent): Press => ({
    ...view.fromClient(client(event)),
    isOpposite: event.altKey || event.button === RIGHT_BUTTON || event.button === PEN_ERASER,
    isAdding: event.shiftKey,
  });

  element.addEventListener("pointerdown", (event) => {
    const isTouch = event.pointerType === "touch";
    hasPen ||= event.pointerType === "pen";
    if (drawing && !drawing.isTouch) return;
    element.focus({ preventScroll: true });
    element.setPointerCapture(event.pointerId);
    if (drawing) {
      // A second finger: the first was the start of a pinch, not of a stroke.
      drawing.tool.abandon?.();
      moving.set(drawing.pointer, drawing.at);
      drawing = null;
    }
    const tool = currentTool();
    const isMove = isSpaceDown || event.button === MIDDLE_BUTTON;
    if (!tool || isMove || (isTouch && (hasPen || moving.size))) {
      moving.set(event.pointerId, client(event));
      return;
    }
    moving.clear();
    drawing = { pointer: event.pointerId, tool, at: client(event), isTouch };
    tool.down?.(press(event));
  });

  element.addEventListener("pointermove", (event) => {
    if (moving.has(event.pointerId)) {
      const before = spreadOf(moving);
      moving.set(event.pointerId, client(event));
      const after = spreadOf(moving);
      view.drag(before.middle, after.middle, after.gap / before.gap || 1);
    } else if (drawing?.pointer === event.pointerId) {
      drawing.at = client(event);
      for (const part of [...(event.getCoalescedEvents?.() ?? []), event]) {
        drawing.tool.drag?.(view.fromClient(client(part)));
      }
    }
    if (event.pointerType !== "touch") hovered(view.fromClient(client(event)));
  });

  for (const type of ["pointerup", "pointercancel"] as const) {
    element.addEventListener(type, (event) => {
      moving.delete(event.pointerId);
      if (drawing?.pointer !== event.pointerId) return;
      const { tool } = drawing;
      drawing = null;
      if (type === "pointerup") tool.up?.(press(event));
      else tool.abandon?.();
    });
  }

  element.addEventListener("pointerleave", () => hovered(null));
  element.addEventListener("contextmenu", (event) => event.preventDefault());
  element.addEventListener("wheel", (event) => {
    event.preventDefault();
    // A touchpad's pinch comes as small steps with Ctrl.
    const steps = Math.max(Math.min(event.deltaY / (event.ctrlKey ? 70 : 350), 0.5), -0.5);
    view.drag(client(event), client(event), 2 ** -steps);
  });
  element.addEventListener("keydown", (event) => {
    if (event.key === " ") isSpaceDown = true;
    else if (ARROWS[event.key]) view.drag({ x: 0, y: 0 }, ARROWS[event.key]);
    else return;
    event.preventDefault();
  });
  for (const type of ["keyup", "blur"]) {
    element.addEventListener(type, () => {
      isSpaceDown = false;
    });
  }
}

function spreadOf(pointers: Map<number, Point>): { middle: Point; gap: number } {
  const [a, b = a] = pointers.values();
  return {
    middle: { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 },
    gap: Math.hypot(a.x - b.x, a.y - b.y),
  };
}
