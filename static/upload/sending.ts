// Sends files by tus, leaving out what the server has, through any number of dropped connections.

import { type DetailedError, Upload } from "tus-js-client";
import { call, csrfHeader, explain, pause, Refusal } from "../api";
import { keyOf, type Picked, sha256 } from "./files";

const CHUNK_BYTES = 8 * 2 ** 20;
// Where a proxy refuses a chunk as too large, chunks are halved down to this.
const LEAST_CHUNK_BYTES = 2 ** 18;
// A browser hashes a file in one piece, so larger ones are sent without asking.
const MOST_HASHED_BYTES = 128 * 2 ** 20;
const PARALLEL_FILES = 4;
const CHECK_BATCH = 500;
const RETRY_MILLISECONDS = 1000;
const PASSING_STATUSES = [0, 409, 429, 502, 503, 504];

interface Answer {
  sha256: string | null;
  location: string | null;
  worth_hashing: boolean;
}

interface Transfer extends Picked, Partial<Answer> {
  key?: string;
  sent: number;
}

export interface Progress {
  stage: "comparing" | "sending" | "reconnecting";
  files: number;
  bytes: number;
}

export class Sender {
  private transfers: Transfer[];
  private chunkBytes = CHUNK_BYTES;
  private stage: Progress["stage"] = "comparing";
  private hasFailed = false;

  constructor(
    private project: string,
    picked: Picked[],
  ) {
    this.transfers = picked.map((each) => ({ ...each, sent: 0 }));
  }

  get progress(): Progress {
    return {
      stage: this.stage,
      files: this.transfers.filter((each) => each.sha256).length,
      bytes: this.transfers.reduce((sum, t) => sum + (t.sha256 ? t.file.size : t.sent), 0),
    };
  }

  /** Hands the files to one of the project's routes, and resolves to the page that follows. */
  async deliver(route: string, target: object): Promise<string> {
    await this.forEach(this.transfers, async (each) => {
      each.key = await keyOf(each);
    });
    await this.check(this.transfers);
    // A key only samples its file, so a file is left out on its whole hash wherever that can be had.
    const unsure = this.transfers.filter(
      (each) => (each.worth_hashing || each.sha256) && each.file.size < MOST_HASHED_BYTES,
    );
    await this.forEach(unsure, async (each) => {
      each.key = each.sha256 = await sha256(each.file);
    });
    await this.check(unsure);
    this.stage = "sending";
    // The largest go first, so that none is left to travel alone at the end.
    const unsent = this.transfers.filter((each) => !each.sha256);
    unsent.sort((a, b) => b.file.size - a.file.size);
    await this.forEach(unsent, (each) => this.send(each));
    const files = Object.fromEntries(this.transfers.map((each) => [each.path, each.sha256]));
    return (await this.post<{ page: string }>(route, { files, ...target })).page;
  }

  private async check(transfers: Transfer[]): Promise<void> {
    for (let start = 0; start < transfers.length; start += CHECK_BATCH) {
      const batch = transfers.slice(start, start + CHECK_BATCH);
      const files = batch.map(({ key, file, sha256 }) => ({ key, size: file.size, sha256 }));
      const answers = await this.post<Answer[]>("uploads/check", { files });
      for (const [index, answer] of answers.entries()) Object.assign(batch[index], answer);
    }
  }

  private async send(transfer: Transfer): Promise<void> {
    while (!transfer.sha256 && !this.hasFailed) {
      const chunkBytes = this.chunkBytes;
      try {
        await this.upload(transfer, chunkBytes);
      } catch (error) {
        const response = (error as DetailedError).originalResponse;
        const status = response?.getStatus() ?? 0;
        const body = response?.getBody() ?? "";
        if (status === 413 && !body.startsWith("{") && chunkBytes > LEAST_CHUNK_BYTES) {
          this.chunkBytes = Math.min(this.chunkBytes, chunkBytes / 2);
        } else if (PASSING_STATUSES.includes(status)) {
          await assertReadable(transfer);
          this.stage = "reconnecting";
          await pause(RETRY_MILLISECONDS);
        } else {
          throw new Refusal(`${transfer.path}: ${explain(status, body)}`);
        }
      }
    }
  }

  private upload(transfer: Transfer, chunkSize: number): Promise<unknown> {
    return new Promise((resolve, reject) => {
      const upload = new Upload(transfer.file, {
        endpoint: `/api/projects/${this.project}/uploads`,
        uploadUrl: transfer.location,
        metadata: { key: transfer.key as string },
        headers: csrfHeader(),
        chunkSize,
        uploadDataDuringCreation: true,
        // The server finds an upload again by its key, from any tab; and `send` does the retrying.
        storeFingerprintForResuming: false,
        retryDelays: null,
        onProgress: (sent) => {
          transfer.sent = sent;
        },
        onAfterResponse: (_, response) => {
          if (response.getStatus() < 300) this.stage = "sending";
          transfer.location = response.getHeader("Location") ?? transfer.location;
          transfer.sha256 = response.getHeader("Upload-Sha256") ?? transfer.sha256;
        },
        onSuccess: resolve,
        onError: reject,
      });
      upload.start();
    });
  }

  private async post<T>(path: string, body: object): Promise<T> {
    for (;;) {
      try {
        return await call<T>("POST", `/projects/${this.project}/${path}`, body);
      } catch (error) {
        if (error instanceof Refusal) throw error;
        this.stage = "reconnecting";
        await pause(RETRY_MILLISECONDS);
      }
    }
  }

  private async forEach(all: Transfer[], act: (each: Transfer) => Promise<void>): Promise<void> {
    const waiting = all.values();
    const lanes = Array.from({ length: PARALLEL_FILES }, async () => {
      for (const each of waiting) await act(each);
    });
    await Promise.all(lanes).catch((error) => {
      this.hasFailed = true;
      throw error;
    });
  }
}

/** To a script, a file that has gone looks just like a network that has. */
async function assertReadable({ path, file }: Picked): Promise<void> {
  await file
    .slice(0, 1)
    .arrayBuffer()
    .catch(() => {
      throw new Refusal(`${path}: This file was changed or moved. Drop the folder again.`);
    });
}
