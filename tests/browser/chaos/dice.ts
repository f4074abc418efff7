import { createHash } from "node:crypto";

/** The same seed gives the same throws. */
export class Dice {
  private throws = 0;

  constructor(private readonly seed: string) {}

  below(limit: number) {
    return (
      createHash("sha256")
        .update(`${this.seed} ${this.throws++}`)
        .digest()
        .readUInt32BE() % limit
    );
  }

  pick<T>(items: readonly T[]) {
    return items[this.below(items.length)];
  }
}
