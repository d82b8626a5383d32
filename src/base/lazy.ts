/** A value that is computed when it is first asked for, and never again. */
export class Lazy<T> {
  private state?: { value: T };

  constructor(private readonly compute: () => T) {}

  get value(): T {
    return (this.state ??= { value: this.compute() }).value;
  }

  /** The value, if anything has asked for it. */
  get known(): T | undefined {
    return this.state?.value;
  }
}

/** Remembers each answer, for as long as the function is kept. */
export function onceEach<K, V>(compute: (key: K) => V): (key: K) => V {
  const known = new Map<K, V>();
  return (key) => {
    if (!known.has(key)) known.set(key, compute(key));
    return known.get(key) as V;
  };
}
