// Takes a dropped or picked folder, shows its upload, and leads on to what it became.

import { find, on } from "../dom";
import { fromDrop, fromInput, type Picked } from "../upload/files";
import { Sender } from "../upload/sending";

const STAGES = {
  comparing: "Comparing with what is already here",
  sending: "Uploading",
  reconnecting: "The connection dropped. Trying again",
};

export function start(zone: HTMLElement): void {
  on(zone, "click", "[data-pick]", (button) => {
    find(zone, `input[name=${button.dataset.pick}]`).click();
  });
  on(zone, "change", "input", async (element) => {
    const input = element as HTMLInputElement;
    const picked = fromInput(input);
    input.value = "";
    await upload(zone, picked);
  });
  // The whole page takes a drop: beside the zone, the browser would open the file instead.
  on(document, "dragover", "html", (_, event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    zone.classList.add("is-hovered");
  });
  on(document, "dragleave", "html", () => zone.classList.remove("is-hovered"));
  on(document, "drop", "html", async (_, event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    zone.classList.remove("is-hovered");
    await upload(zone, await fromDrop(event.dataTransfer));
  });
  addEventListener("beforeunload", (event) => {
    if (zone.dataset.state === "busy") event.preventDefault();
  });
  zone.dataset.state = "idle";
}

async function upload(zone: HTMLElement, picked: Picked[]): Promise<void> {
  if (zone.dataset.state === "busy") throw new Error("Wait for this upload to finish first.");
  if (!picked.length) throw new Error("That folder is empty.");
  const sender = new Sender(zone.dataset.project as string, picked);
  const total = picked.reduce((sum, each) => sum + each.file.size, 0);
  const show = () => {
    const { stage, files, bytes } = sender.progress;
    find(zone, "[data-stage]").textContent = `${STAGES[stage]}…`;
    find(zone, "[data-count]").textContent =
      `${files} of ${picked.length} files, ${megabytes(bytes)} of ${megabytes(total)} MB`;
    find<HTMLProgressElement>(zone, "progress").value = bytes / (total || 1);
  };
  show();
  zone.dataset.state = "busy";
  zone.scrollIntoView({ block: "nearest" });
  const showing = setInterval(show, 200);
  try {
    const { route, capture, kind } = zone.dataset;
    const target = capture ? { capture: Number(capture) } : { kind: kind || undefined };
    const page = await sender.deliver(route as string, target);
    zone.dataset.state = "idle";
    location.assign(page);
  } finally {
    clearInterval(showing);
    zone.dataset.state = "idle";
  }
}

function megabytes(bytes: number): string {
  return (bytes / 1e6).toLocaleString("en", { maximumFractionDigits: bytes < 1e7 ? 1 : 0 });
}
