import { find } from "../dom";

/** Where `open` fails, the viewer's place on the page says why. */
export async function showingFailure<T>(root: HTMLElement, open: () => Promise<T>): Promise<T> {
  try {
    return await open();
  } catch (error) {
    root.dataset.state = "failed";
    find(root, "[data-cause]").textContent = (error as Error).message;
    throw error;
  }
}
