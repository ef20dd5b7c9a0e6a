// A capture's page: its model before any run, and its photos seen from their cameras.

import { find, on } from "../dom";
import { Toolbar } from "../viewer/toolbar";

export async function start(page: HTMLElement): Promise<void> {
  const root = find(page, ".viewer");
  const toolbar = await Toolbar.open(root, page.dataset.preview as string);
  toolbar.pictures = `/api/versions/${page.dataset.version}/pictures`;
  toolbar.reveal();
  on(document, "click", "[data-photo]", (link, event) => {
    const looking = toolbar.lookThroughPhoto(link.dataset.photo as string);
    if (!looking) return;
    event.preventDefault();
    root.scrollIntoView({ block: "nearest", behavior: "smooth" });
    return looking;
  });
}
