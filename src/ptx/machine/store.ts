export const LANES = 32;

/** CUDA's limit on a thread's local memory, which is more than any shared or constant memory too. */
const MOST_BYTES = 512 * 1024;
export const WHOLE_WORD = 0b1111;
/** In place of the known bytes of a word that a lazy copy has yet to bring. */
const LAZY = 0b1_0000;

interface LazyCopy {
  address: number;
  bytes: number;
  wordAt: (address: number) => number | undefined;
}

/** Words of all lanes, on their way into or out of a call. */
export interface ArgumentValue {
  words: Int32Array;
  known: Uint8Array;
}

/** Bytes that may be known. */
export interface Readable {
  /** Up to 4 bytes, in the low bits of the result. */
  read: (address: number, lane: number, bytes: number) => number;
  /** Whether the last `read` found only known bytes. */
  wasKnown: boolean;
}

/** A memory that knows which of its bytes are known. A private one has a copy for each lane. */
export class Store implements Readable {
  wasKnown = false;
  holdsKnown = false;
  /** Changes with every write to a memory that is not private. */
  version = 0;

  private words = new Int32Array(0);
  /** For each word, one bit a byte. */
  private known = new Uint8Array(0);

  /** The latest is last. */
  private copies: LazyCopy[] = [];

  constructor(private readonly isPrivate = false) {}

  /** Until something is written, every read gives an unknown 0. */
  get holdsAny(): boolean {
    return this.words.length > 0;
  }

  read(address: number, lane: number, bytes: number): number {
    const at = this.indexOf(address, lane, bytes);
    if (at < 0 || at >= this.words.length) {
      this.wasKnown = false;
      return 0;
    }
    if (this.known[at] === LAZY) this.fetch(at);
    const wanted = (WHOLE_WORD >> (4 - bytes)) << (address & 3);
    this.wasKnown = (this.known[at] & wanted) === wanted;
    return this.words[at] >> ((address & 3) * 8);
  }

  write(address: number, lane: number, bytes: number, value: number, isKnown: boolean): void {
    const at = this.indexOf(address, lane, bytes);
    if (at < 0) return;
    if (at >= this.words.length) this.grow(at);
    const shift = (address & 3) * 8;
    const bits = (-1 >>> (32 - 8 * bytes)) << shift;
    const flags = (WHOLE_WORD >> (4 - bytes)) << (address & 3);
    this.words[at] = (this.words[at] & ~bits) | ((value << shift) & bits);
    this.known[at] = (isKnown ? this.known[at] | flags : this.known[at] & ~flags) & WHOLE_WORD;
    this.holdsKnown ||= isKnown;
    this.version++;
  }

  /** Overwrites whole words. `wordAt` is asked for a word only when that is read, and without it they are unknown. */
  copyLazily(address: number, bytes: number, wordAt?: LazyCopy['wordAt']): void {
    if (address < 0 || address + bytes > MOST_BYTES) return this.forgetAll();
    const end = (address + bytes + 3) >> 2;
    if (wordAt && end > this.words.length) this.grow(end);
    this.known.fill(wordAt ? LAZY : 0, address >> 2, end);
    this.version++;
    if (!wordAt) return;
    this.holdsKnown = true;
    this.copies = this.copies.filter(
      (copy) => copy.address < address || copy.address + copy.bytes > address + bytes,
    );
    this.copies.push({ address, bytes, wordAt });
  }

  /** Reads one address of a private memory for all lanes, into a row. Returns the lanes where it is unknown. */
  readRow(address: number, bytes: number, values: Int32Array, row: number): number {
    const { words, known } = this;
    const at = this.indexOf(address, 0, bytes);
    if (at < 0 || at + LANES > words.length) {
      values.fill(0, row, row + LANES);
      return -1;
    }
    const wanted = (WHOLE_WORD >> (4 - bytes)) << (address & 3);
    const shift = (address & 3) * 8;
    let missing = 0;
    for (let i = 0; i < 32; i++) {
      values[row + i] = words[at + i] >> shift;
      if ((known[at + i] & wanted) !== wanted) missing |= 1 << i;
    }
    return missing;
  }

  /** Writes a row to one address of a private memory. `sure` are the lanes whose value is known. */
  writeRow(
    address: number,
    bytes: number,
    values: Int32Array,
    row: number,
    lanes: number,
    sure: number,
  ): void {
    const at = this.indexOf(address, 0, bytes);
    if (at < 0) return;
    if (at + LANES > this.words.length) this.grow(at);
    const { words, known } = this;
    const shift = (address & 3) * 8;
    const bits = (-1 >>> (32 - 8 * bytes)) << shift;
    const flags = (WHOLE_WORD >> (4 - bytes)) << (address & 3);
    for (let i = 0; i < 32; i++) {
      if (((lanes >>> i) & 1) === 0) continue;
      words[at + i] = (words[at + i] & ~bits) | ((values[row + i] << shift) & bits);
      known[at + i] = (known[at + i] & ~flags) | (flags & -((sure >>> i) & 1));
    }
    this.holdsKnown ||= (sure & lanes) !== 0;
  }

  /**
   * Reads a whole word for each of `lanes` into a row, at these offsets from an address. Returns the lanes where it is
   * unknown. It is the same as `read` for each, for a memory that is not private.
   */
  gather(address: number, offsets: Int32Array, lanes: number, values: Int32Array, row: number): number {
    const { words, known } = this;
    let missing = 0;
    for (let i = 0; i < LANES; i++) {
      if (((lanes >>> i) & 1) === 0) continue;
      const byte = (address + offsets[i]) | 0;
      const at = byte >> 2;
      const isPlain = (byte & 3) === 0 && at >= 0 && at < known.length && known[at] !== LAZY;
      values[row + i] = isPlain ? words[at] : this.read(byte, i, 4);
      if (isPlain ? known[at] !== WHOLE_WORD : !this.wasKnown) missing |= 1 << i;
    }
    return missing;
  }

  /** The same for `write`. `sure` are the lanes whose value is known. */
  scatter(
    address: number,
    offsets: Int32Array,
    lanes: number,
    values: Int32Array,
    row: number,
    sure: number,
  ): void {
    for (let i = 0; i < LANES; i++) {
      if (((lanes >>> i) & 1) === 0) continue;
      const byte = (address + offsets[i]) | 0;
      if (byte & 3 || byte < 0 || byte >= MOST_BYTES) continue;
      if (byte >> 2 >= this.words.length) this.grow(byte >> 2);
      this.words[byte >> 2] = values[row + i];
      this.known[byte >> 2] = WHOLE_WORD & -((sure >>> i) & 1);
    }
    this.holdsKnown ||= (sure & lanes) !== 0;
    this.version++;
  }

  /** Nothing if any of the bytes is unknown. */
  readInteger(address: number, bytes: number): bigint | undefined {
    let value = 0n;
    for (let byte = bytes - 1; byte >= 0; byte--) {
      value = (value << 8n) | BigInt(this.read(address + byte, 0, 1) & 0xff);
      if (!this.wasKnown) return undefined;
    }
    return value;
  }

  writeInteger(address: number, bytes: number, value: bigint, isKnown = true): void {
    for (let byte = 0; byte < bytes; byte++)
      this.write(address + byte, 0, 1, Number(BigInt.asUintN(8, value >> BigInt(8 * byte))), isKnown);
  }

  /** Of a private memory. */
  copyOut(address: number, rows: number): ArgumentValue {
    const at = (address >> 2) * LANES;
    return { words: this.words.slice(at, at + rows * LANES), known: this.known.slice(at, at + rows * LANES) };
  }

  /** What `passed` lacks is unknown. */
  copyIn(address: number, rows: number, lanes: number, passed?: ArgumentValue): void {
    if (address + 4 * rows > MOST_BYTES) return;
    const at = (address >> 2) * LANES;
    if (at + rows * LANES > this.words.length) this.grow(at + rows * LANES);
    const { words, known } = this;
    if (lanes === -1 && passed?.words.length === rows * LANES) {
      words.set(passed.words, at);
      known.set(passed.known, at);
    } else
      for (let i = 0; i < rows * LANES; i++) {
        if (((lanes >>> i) & 1) === 0) continue;
        words[at + i] = passed?.words[i] ?? 0;
        known[at + i] = passed?.known[i] ?? 0;
      }
    this.holdsKnown = true;
  }

  forget(address: number, lane: number, bytes: number): void {
    if (!this.holdsKnown) return;
    for (let at = 0; at < bytes; at += 4) this.write(address + at, lane, Math.min(bytes, 4), 0, false);
  }

  forgetAll(): void {
    if (this.holdsKnown) this.known.fill(0);
    this.holdsKnown = false;
    this.version++;
  }

  /** The same for the same known bytes, and almost surely not for others. */
  checksum(): number {
    const { words, known } = this;
    let sum = 0;
    for (let i = 0; this.holdsKnown && i < known.length; i++)
      if (known[i] & WHOLE_WORD)
        sum = Math.imul(sum ^ (sum >>> 15) ^ words[i], 0x9e3779b1) + 16 * i + known[i];
    return sum;
  }

  private fetch(at: number): void {
    const copy = this.copies.findLast(({ address, bytes }) => 4 * at >= address && 4 * at < address + bytes);
    const word = copy?.wordAt(4 * at);
    this.words[at] = word ?? 0;
    this.known[at] = word === undefined ? 0 : WHOLE_WORD;
  }

  /** Negative for an address that holds nothing, or a value that straddles two words. */
  private indexOf(address: number, lane: number, bytes: number): number {
    if (!(address >= 0 && address < MOST_BYTES) || (address & 3) + bytes > 4) return -1;
    return this.isPrivate ? (address >> 2) * LANES + lane : address >> 2;
  }

  private grow(at: number): void {
    const { words, known } = this;
    this.words = new Int32Array(2 * at + LANES);
    this.known = new Uint8Array(2 * at + LANES);
    this.words.set(words);
    this.known.set(known);
  }
}
