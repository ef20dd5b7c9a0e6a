// The files that a user dropped or picked, each with its path.

export interface Picked {
  path: string;
  file: File;
}

// How much of each end of a file goes into its key.
const SAMPLE_BYTES = 32 * 1024;

export function fromInput(input: HTMLInputElement): Picked[] {
  return [...(input.files ?? [])].map((file) => ({
    path: file.webkitRelativePath || file.name,
    file,
  }));
}

export async function fromDrop(transfer: DataTransfer): Promise<Picked[]> {
  // The browser empties the transfer at the first await.
  const items = [...transfer.items].map((item) => item.webkitGetAsEntry() ?? item.getAsFile());
  const found = items.map((item) => {
    if (item instanceof File) return [{ path: item.name, file: item }];
    return item ? walk(item) : [];
  });
  return (await Promise.all(found)).flat();
}

async function walk(entry: FileSystemEntry): Promise<Picked[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) =>
      (entry as FileSystemFileEntry).file(resolve, reject),
    );
    return [{ path: entry.fullPath.slice(1), file }];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const entries: FileSystemEntry[] = [];
  // A folder comes a hundred entries at a time.
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) =>
      reader.readEntries(resolve, reject),
    );
    if (!batch.length) return (await Promise.all(entries.map(walk))).flat();
    entries.push(...batch);
  }
}

export async function sha256(content: Blob): Promise<string> {
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", await content.arrayBuffer()));
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** Finds the file's upload again. Unpacked archives share dates, so some content goes in too. */
export function keyOf({ path, file }: Picked): Promise<string> {
  const ends = [file.slice(0, SAMPLE_BYTES), file.slice(-SAMPLE_BYTES)];
  return sha256(new Blob([`${path}\n${file.lastModified}\n`, ...ends]));
}
