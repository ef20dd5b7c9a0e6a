// Two people's edits of the same labels, combined.

import type { Runs } from "./canvas";

/** `mine` wherever it differs from `base`, and `theirs` elsewhere. */
export function merge(base: Runs, mine: Runs, theirs: Runs): Runs {
  const merged = { shape: mine.shape, lengths: [] as number[], classes: [] as number[] };
  const instances: number[] = [];
  const renumber = renumbering(mine, theirs, base);
  const [was, own, other] = [base, mine, theirs].map((runs) => new Cursor(runs));
  while (own.left) {
    const length = Math.min(was.left, own.left, other.left);
    const isMine = own.value !== was.value || own.instance !== was.instance;
    merged.lengths.push(length);
    merged.classes.push(isMine ? own.value : other.value);
    instances.push(isMine ? renumber(own.instance, own.value) : other.instance);
    for (const cursor of [was, own, other]) cursor.advance(length);
  }
  return { ...merged, instances: instances.some(Boolean) ? instances : null };
}

/** My pieces keep their numbers, unless the other person has used one for something else. */
function renumbering(mine: Runs, theirs: Runs, base: Runs) {
  const classesOf = (runs: Runs) => new Map(runs.instances?.map((n, i) => [n, runs.classes[i]]));
  const [own, other, was] = [mine, theirs, base].map(classesOf);
  let last = [...own.keys(), ...other.keys()].reduce((a, b) => Math.max(a, b), 0);
  const fresh = new Map<number, number>();
  return (instance: number, value: number): number => {
    const isSamePiece = was.has(instance) && other.get(instance) === value;
    if (!instance || !other.has(instance) || isSamePiece) return instance;
    if (!fresh.has(instance)) fresh.set(instance, ++last);
    return fresh.get(instance) as number;
  };
}

class Cursor {
  left: number;
  private index = 0;

  constructor(private readonly runs: Runs) {
    this.left = runs.lengths[0];
  }

  get value(): number {
    return this.runs.classes[this.index];
  }

  get instance(): number {
    return this.runs.instances?.[this.index] ?? 0;
  }

  advance(length: number): void {
    this.left -= length;
    if (!this.left) this.left = this.runs.lengths[++this.index] ?? 0;
  }
}
