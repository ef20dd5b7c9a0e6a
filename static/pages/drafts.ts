// Points to edits that only this browser has. Opening their photo or model saves them.

import { find } from "../dom";
import { type Draft, draftsOf } from "../editor/drafts";

export async function start(notice: HTMLElement): Promise<void> {
  const drafts = await draftsOf(notice.dataset.user as string).catch(() => []);
  const items = new Map(drafts.map(([, draft]) => [addressOf(draft), draft.name]));
  for (const [href, name] of items) {
    const link = Object.assign(document.createElement("a"), { href });
    link.append(name);
    find(notice, "[data-links]").append(link);
  }
  notice.hidden = !items.size;
}

function addressOf({ item, of, parent }: Draft): string {
  return `/items/${item}${of && parent ? `?of=${encodeURIComponent(of)}` : ""}`;
}
