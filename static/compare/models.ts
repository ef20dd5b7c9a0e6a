// The model in each pane of a comparison, under linked cameras.

import { request } from "../api";
import { find } from "../dom";
import { showingFailure } from "../viewer/failure";
import { Toolbar } from "../viewer/toolbar";
import { Viewer } from "../viewer/viewer";
import type { Pane, Shown, View } from "./shown";

// `Match.NOT_SCORED` in pipelines/scoring/matches.py.
const NOT_SCORED = 5;

type Labels = Record<"errors" | "classes", Uint8Array>;

export class Models {
  static async open(page: HTMLElement, { preview, up, panes }: Shown): Promise<Models> {
    const [first, second] = page.querySelectorAll<HTMLElement>(".viewer");
    const toolbar = await Toolbar.open(first, preview, up);
    const viewers = [toolbar.viewer];
    const labels = [await showingFailure(first, () => loadLabels(panes[0]))];
    if (second && panes[1].hasSurface) {
      await showingFailure(second, async () => {
        labels.push(await loadLabels(panes[1]));
        viewers.push(await Viewer.open(find(second, "canvas"), preview, up));
      });
      toolbar.viewer.stage.link(viewers[1].stage);
      second.dataset.state = "ready";
    } else if (second) {
      second.dataset.state = "failed";
      find(second, "[data-cause]").textContent =
        "This run labelled another model, or photos alone.";
    }
    return new Models(toolbar, viewers, labels);
  }

  private constructor(
    readonly toolbar: Toolbar,
    readonly viewers: Viewer[],
    private readonly labels: Labels[],
  ) {
    // The view is framed once, on all that either side takes for the object.
    toolbar.viewer.setVerdicts(labels[0].errors.map((match) => (match < NOT_SCORED ? match : 0)));
    toolbar.reveal();
  }

  /** `pictures` is the address of the photos to look through. */
  show(view: View, pictures: string): Promise<void> | undefined {
    const { toolbar } = this;
    this.viewers.forEach((viewer, i) => {
      viewer.setLabels(this.labels[i][view === "classes" ? "classes" : "errors"]);
      viewer.setMode(view === "plain" ? "before" : "labels");
    });
    toolbar.pictures = pictures;
    const { shotIndex } = toolbar.viewer;
    return shotIndex === undefined ? undefined : toolbar.lookThrough(shotIndex);
  }
}

async function loadLabels({ address, values }: Pane): Promise<Labels> {
  const both = new Uint8Array(await (await request(`${address}/preview-labels`)).arrayBuffer());
  return {
    errors: both.subarray(0, both.length / 2),
    classes: both.subarray(both.length / 2).map((value) => values[value] ?? value),
  };
}
