import type { Warn } from './errors.js';
import { plural } from './format.js';

const MOST_OF_A_KIND = 5;

/** Passes on the first few warnings of each kind, and counts the rest. Those of a kind differ only in quoted names and numbers. */
export class WarningSummary {
  private readonly kinds = new Map<string, { count: number; first: Parameters<Warn> }>();

  constructor(private readonly tell: Warn) {}

  readonly warn: Warn = (...warning) => {
    const [message, , kind] = warning;
    const key = `${kind} ${message.replace(/".*"|\d[\d,.]*/gs, '')}`;
    const seen = this.kinds.get(key) ?? { count: 0, first: warning };
    this.kinds.set(key, seen);
    if (++seen.count <= MOST_OF_A_KIND) this.tell(...warning);
  };

  /** Says how many of each kind were held back, and starts anew. */
  flush(): void {
    for (const { count, first } of this.kinds.values()) {
      const [message, , kind] = first;
      const rest = count - MOST_OF_A_KIND;
      if (rest > 0) this.tell(`${plural(rest, 'more warning')} like: ${message}`, undefined, kind);
    }
    this.kinds.clear();
  }
}
