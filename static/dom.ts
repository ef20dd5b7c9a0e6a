// Small helpers for the page.

export function find<T extends HTMLElement = HTMLElement>(root: ParentNode, selector: string): T {
  const element = root.querySelector<T>(selector);
  if (!element) throw new Error(`The page has no ${selector}`);
  return element;
}

export function closest(element: Element, selector: string): HTMLElement {
  return element.closest(selector) as HTMLElement;
}

/** Listens on `root`, so that it also hears elements that are swapped in later. */
export function on<K extends keyof HTMLElementEventMap>(
  root: HTMLElement | Document,
  type: K,
  selector: string,
  handle: (target: HTMLElement, event: HTMLElementEventMap[K]) => unknown,
): void {
  root.addEventListener(type, async (event) => {
    const target = (event.target as Element).closest<HTMLElement>(selector);
    try {
      if (target) await handle(target, event as HTMLElementEventMap[K]);
    } catch (error) {
      showFailure(error);
    }
  });
}

/** Single keys, which stand aside while the user types or has a dialog open. */
export function onKeys(actions: Record<string, () => unknown>): void {
  on(document, "keydown", "body", (_, event) => {
    const action = actions[event.key.length === 1 ? event.key.toLowerCase() : event.key];
    // A switch or a slider that was just clicked takes arrows and Space, but no letters.
    const fields = /^\S$/.test(event.key) ? "input:not([type=checkbox], [type=range])" : "input";
    const isTyping = (event.target as Element).closest(`${fields}, select, textarea, dialog`);
    const isModified = event.ctrlKey || event.metaKey || event.altKey;
    if (!action || isTyping || isModified || event.defaultPrevented) return;
    event.preventDefault();
    return action();
  });
}

/** Carries a switch's or a slider's setting over to the next page in this tab. */
export function remember(input: HTMLInputElement): HTMLInputElement {
  const key = `facetry-${input.name}`;
  const property = input.type === "checkbox" ? "checked" : "value";
  const stored = sessionStorage.getItem(key);
  if (stored) Object.assign(input, { [property]: JSON.parse(stored) });
  input.addEventListener("input", () =>
    sessionStorage.setItem(key, JSON.stringify(input[property])),
  );
  return input;
}

export function showFailure(error: unknown): void {
  const toast = find(document, "#failure");
  find(toast, "[data-text]").textContent = error instanceof Error ? error.message : String(error);
  toast.showPopover();
}

export function press(buttons: Iterable<HTMLElement>, isPressed: (button: HTMLElement) => boolean) {
  for (const button of buttons) button.ariaPressed = String(isPressed(button));
}
