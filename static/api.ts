// Calls to Facetry's API, under the page's session.

export interface Task {
  state: "queued" | "running" | "succeeded" | "failed" | "cancelled";
  stage: string;
  error: string;
}

export interface Run {
  id: number;
  page: string;
  task: Task;
  result: { warnings: string[] };
}

export class Refusal extends Error {
  constructor(
    message: string,
    readonly status = 0,
    readonly body = "",
  ) {
    super(message);
  }
}

export function csrfHeader(): Record<string, string> {
  // Signing in again in another tab changes the cookie, and leaves the page's copy behind.
  const cookie = /\bfacetry_csrf=(\w+)/.exec(document.cookie)?.[1];
  return { "X-CSRFToken": cookie ?? document.body.dataset.csrf ?? "" };
}

export function explain(status: number, body: string): string {
  if (status === 401) return "You have been signed out. Reload the page to sign in again.";
  return body.startsWith("{") ? JSON.parse(body).detail : `The server answered ${status}.`;
}

export async function request(url: string, options: RequestInit = {}): Promise<Response> {
  const response = await fetch(url, options).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  if (response.ok) return response;
  const [status, body] = [response.status, await response.text()];
  const message = explain(status, body);
  throw status < 500 ? new Refusal(message, status, body) : new Error(message);
}

/** Loads a part of the page. Unlike htmx, this never reloads the page for an expired login. */
export async function fill(element: HTMLElement, url: string): Promise<void> {
  element.innerHTML = await (await request(url, { headers: { "HX-Request": "true" } })).text();
}

export async function call<T>(method: string, path: string, body?: unknown): Promise<T> {
  const headers = { ...csrfHeader(), "Content-Type": "application/json" };
  const response = await request(`/api${path}`, { method, headers, body: JSON.stringify(body) });
  return response.status === 204 ? (undefined as T) : response.json();
}

export function pause(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** Starts a job from an earlier run, and resolves once it has succeeded. */
export async function runJob(
  capture: number,
  job: string,
  start: { parent: number; settings: object },
  onStage: (stage: string) => void,
): Promise<Run> {
  let run = await call<Run>("POST", `/captures/${capture}/runs/${job}`, start);
  for (let polls = 0; run.task.state === "queued" || run.task.state === "running"; polls++) {
    onStage(run.task.stage || "Starting");
    await pause(polls < 20 ? 100 : 500);
    run = await call<Run>("GET", `/runs/${run.id}`);
  }
  if (run.task.state !== "succeeded") throw new Refusal(run.task.error || "It was cancelled.");
  return run;
}

export function judge(run: number | string, verdict: string | null): Promise<Run> {
  return call("PUT", `/runs/${run}/verdict`, { verdict });
}
