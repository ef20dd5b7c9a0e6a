// Points to edits that only this browser has. Opening their photo or model saves them.

import { find } from "../dom";
import { draftsOf } from "../editor/drafts";

export async function start(notice: HTMLElement): Promise<void> {
  const drafts = await draftsOf(notice.dataset.user as string).catch(() => []);
  const items = new Map(drafts.map(([, draft]) => [draft.item, draft.name]));
  for (const [item, name] of items) {
    const link = Object.assign(document.createElement("a"), { href: `/items/${item}` });
    link.append(name);
    find(notice, "[data-links]").append(link);
  }
  notice.hidden = !items.size;
}
