/**
 * An mbarrier. A phase completes when its arrivals have all come and as many bytes have been copied as were expected.
 * Copies finish the moment that they are issued, so the count of bytes may go below 0 first.
 */
export class Mbarrier {
  /** How many phases have completed. */
  phase = 0;
  pending: number;
  bytes = 0;
  /** The numbers in the trace of the current phase and of the one before. */
  id: number;
  completedId?: number;
  private countsBytes = true;

  constructor(
    private expected: number,
    private readonly newId: () => number,
  ) {
    this.pending = expected;
    this.id = newId();
  }

  /** Those that `drop` take no part in later phases. */
  arrive(count: number, drop = false): void {
    if (drop) this.expected -= count;
    this.pending -= count;
    this.settle();
  }

  expectBytes(bytes: number): void {
    this.bytes += bytes;
  }

  /** After a copy of unknown size, only arrivals count. */
  completeBytes(bytes: number | undefined): void {
    if (bytes === undefined) this.countsBytes = false;
    else this.bytes -= bytes;
    this.settle();
  }

  /** A wait names its phase by parity alone, so a new barrier lets a wait for parity 1 through. */
  hasCompleted(parity: number): boolean {
    return (this.phase & 1) !== (parity & 1);
  }

  /** Lists all that decides how it goes on. */
  addState(state: number[]): void {
    state.push(this.phase & 1, this.pending, this.expected, this.bytes);
  }

  private settle(): void {
    if (this.pending > 0 || (this.bytes !== 0 && this.countsBytes)) return;
    this.pending = this.expected;
    this.bytes = 0;
    this.phase++;
    this.completedId = this.id;
    this.id = this.newId();
  }
}
