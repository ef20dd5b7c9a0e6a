// An audit's sample: one result at a time, judged by keyboard.

import { call } from "../api";
import { find, on, onKeys, press } from "../dom";

// How many of the following results have their pictures fetched meanwhile.
const PREPARED = 2;

export function start(root: HTMLElement): void {
  const cards = [...root.querySelectorAll<HTMLElement>("[data-place]")];
  const places = [...root.querySelectorAll<HTMLElement>("[data-go]")];
  let current = 0;
  // One after another, so that a quick change of mind cannot overtake the verdict before it.
  let saving: Promise<unknown> = Promise.resolve();

  function show(index: number): void {
    cards[current].hidden = true;
    current = Math.min(Math.max(index, 0), cards.length - 1);
    cards[current].hidden = false;
    cards[current].focus({ preventScroll: true });
    press(places, (place) => place === places[current]);
    for (const card of cards.slice(current, current + 1 + PREPARED)) {
      for (const picture of card.querySelectorAll("img")) picture.loading = "eager";
    }
  }

  /** Without a verdict, only the note changes. A card shows a verdict once it is saved. */
  function save(index: number, given?: string): Promise<void> {
    const card = cards[index];
    const saved = saving.then(async () => {
      const note = find<HTMLInputElement>(card, "input").value;
      const body = given === undefined ? { note } : { verdict: given || null };
      const path = `/audits/${root.dataset.audit}/sample/${card.dataset.place}`;
      const { verdict } = await call<{ verdict: string }>("PUT", path, body);
      card.dataset.judged = verdict;
      places[index].className = `pill tone-${verdict}`;
      press(card.querySelectorAll("[data-verdict]"), (each) => each.dataset.verdict === verdict);
      document.body.dispatchEvent(new Event("judged"));
    });
    saving = saved.catch(() => show(index));
    return saved;
  }

  function judge(verdict: string): Promise<void> | undefined {
    if (!cards[current].querySelector("[data-verdict]")) return undefined;
    const saved = save(current, verdict);
    if (verdict) show(current + 1);
    return saved;
  }

  on(root, "click", "[data-go]", (place) => show(Number(place.dataset.go)));
  on(root, "click", "[data-verdict]", (button) =>
    judge(button.ariaPressed === "true" ? "" : (button.dataset.verdict as string)),
  );
  on(root, "change", "[data-place]", (card) => save(cards.indexOf(card)));
  on(root, "keydown", "input", (_, event) => {
    if (event.key === "Enter" || event.key === "Escape") cards[current].focus();
  });
  onKeys({
    ArrowRight: () => show(current + 1),
    ArrowLeft: () => show(current - 1),
    a: () => judge("accepted"),
    r: () => judge("rejected"),
    u: () => judge(""),
    n: () => cards[current].querySelector("input")?.focus(),
    o: () => find(cards[current], "[data-inspect]").click(),
  });
  show(cards.findIndex((card) => !card.dataset.judged));
}
