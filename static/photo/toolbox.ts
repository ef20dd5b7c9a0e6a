// The photo's tools, with their buttons and keys.

import { find, on, onKeys, press, remember } from "../dom";
import { opening } from "../editor/opening";
import type { Board } from "./board";
import { Assist } from "./tools/assist";
import { Brush } from "./tools/brush";
import { Polygon } from "./tools/polygon";
import { Knife, Select } from "./tools/select";
import type { Tool } from "./tools/tool";
import type { View } from "./view";

const KEYS = {
  s: "assist",
  b: "brush",
  e: "eraser",
  p: "polygon",
  a: "select",
  x: "knife",
  v: "move",
};
const CHOSEN = "facetry-tool";

export class Toolbox {
  private name = "";
  private readonly tools: Record<string, Tool | undefined>;
  private readonly assist: Assist;

  constructor(
    private readonly board: Board,
    view: View,
    surface: HTMLElement,
  ) {
    const { root } = board.desk;
    const size = remember(find(root, "[name=size]"));
    const select = new Select(board);
    this.assist = new Assist(board, view, opening.ahead, find(root, "[name=exclude]"));
    this.tools = {
      assist: this.assist,
      brush: new Brush(board, view, size, false),
      eraser: new Brush(board, view, size, true),
      polygon: new Polygon(board, view),
      select,
      knife: new Knife(board),
    };
    this.take(opening.mayEdit ? (sessionStorage.getItem(CHOSEN) ?? "assist") : "move");

    const actions: Record<string, () => void> = {
      finish: () => this.current?.finish?.(),
      cancel: () => this.current?.cancel?.(),
      remove: () => this.current?.remove?.(),
      merge: () => this.current === select && select.merge(),
      reclass: () => select.reclass(),
    };
    const act = (name: string) => {
      actions[name]();
      board.redraw();
    };
    const resize = (steps: number) => () => {
      size.stepUp(steps);
      size.dispatchEvent(new Event("input", { bubbles: true }));
    };
    on(root, "click", "[data-take]", (button) => this.take(button.dataset.take as string));
    on(root, "click", "[data-act]", (button) => act(button.dataset.act as string));
    on(root, "input", "[name=size]", board.redraw);
    // Elsewhere on the page, Enter presses buttons.
    on(surface, "keydown", "*", (_, event) => event.key === "Enter" && act("finish"));
    onKeys({
      ...Object.fromEntries(
        Object.entries(KEYS).map(([key, name]) => [key, () => this.take(name)]),
      ),
      Escape: () => act("cancel"),
      Delete: () => act("remove"),
      Backspace: () => act("remove"),
      j: () => act("merge"),
      i: () => find(root, "[name=separate]").click(),
      "[": resize(-1),
      "]": resize(1),
    });
  }

  get current(): Tool | undefined {
    return this.board.desk.isReadOnly ? undefined : this.tools[this.name];
  }

  private take(name: string): void {
    const { root } = this.board.desk;
    if (name === this.name) return;
    this.current?.finish?.();
    this.name = root.dataset.using = name;
    press(root.querySelectorAll("[data-take]"), (button) => button.dataset.take === name);
    this.board.redraw();
    if (!opening.mayEdit) return;
    sessionStorage.setItem(CHOSEN, name);
    // A failure is told when the user first needs an outline.
    if (name === "assist") this.assist.prepare().catch(() => {});
  }
}
