// The gallery of results: move through it and judge each by keyboard.

import { judge } from "../api";
import { closest, find, on, onKeys, press } from "../dom";

export function start(gallery: HTMLElement): void {
  const cards = [...gallery.querySelectorAll<HTMLElement>("[data-run]")];
  const current = () => cards.findIndex((card) => card.contains(document.activeElement));
  const move = (by: number) => cards[Math.max(0, current() + by)]?.focus();

  async function setVerdict(card: HTMLElement, verdict: string | null): Promise<void> {
    await judge(card.dataset.run as string, verdict);
    card.dataset.judged = verdict ?? "";
    press(card.querySelectorAll("[data-verdict]"), (button) => button.dataset.verdict === verdict);
    if (verdict === "accepted") find(document, "#download-accepted").hidden = false;
  }

  function judgeAndMove(verdict: string | null): Promise<void> | undefined {
    const card = cards[current()];
    if (!card?.querySelector("[data-verdict]")) return undefined;
    if (verdict) move(1);
    return setVerdict(card, verdict);
  }

  on(gallery, "click", "[data-verdict]", (button) => {
    const verdict = button.ariaPressed === "true" ? null : (button.dataset.verdict as string);
    return setVerdict(closest(button, "[data-run]"), verdict);
  });
  on(gallery, "keydown", "[data-run]", (card, event) => {
    if (event.key === "Enter" && event.target === card) find(card, "a").click();
  });
  onKeys({
    ArrowRight: () => move(1),
    ArrowLeft: () => move(-1),
    j: () => move(1),
    k: () => move(-1),
    a: () => judgeAndMove("accepted"),
    r: () => judgeAndMove("rejected"),
    u: () => judgeAndMove(null),
  });
  (cards.find((card) => !card.dataset.judged) ?? cards[0])?.focus();
}
