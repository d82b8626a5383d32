import type { Allocation, LaunchMemory } from './launch-memory.js';
import { type Readable, WHOLE_WORD } from './store.js';

interface Word {
  value: number;
  /** One bit a byte. */
  written: number;
  known: number;
}

/** Words that one cluster may overwrite one by one. Beyond them, it forgets whole buffers. */
const MOST_WORDS = 1 << 16;

/** Global memory as the running cluster sees it: what the launch started with, under its own writes. */
export class GlobalView implements Readable {
  wasKnown = false;
  private readonly words = new Map<number, Word>();
  /** The buffers that it has written known values to, and those whose first contents it has lost. */
  private readonly filled = new Set<Allocation>();
  private readonly lost = new Set<Allocation>();
  private buffer: Allocation;

  constructor(private readonly memory: LaunchMemory) {
    this.buffer = memory.anywhere.global;
  }

  clear(): void {
    if (this.words.size > 0) this.words.clear();
    if (this.filled.size > 0) this.filled.clear();
    if (this.lost.size > 0) this.lost.clear();
  }

  /** Whether any byte of a buffer may be known. */
  mayKnow(buffer: Allocation): boolean {
    return (
      (buffer.contents !== undefined && !buffer.isExchanged && !this.lost.has(buffer)) ||
      (this.filled.size > 0 && this.filled.has(buffer))
    );
  }

  /** Up to 4 bytes, in the low bits of the result. */
  read(address: number, _lane: number, bytes: number): number {
    const within = address & 3;
    const wanted = (WHOLE_WORD >> (4 - bytes)) << within;
    const word = this.words.size > 0 ? this.words.get(address - within) : undefined;
    if (word && word.written & wanted) {
      this.wasKnown = (word.known & wanted) === wanted;
      return word.value >> (8 * within);
    }
    const buffer = this.bufferAt(address);
    const contents =
      buffer.isExchanged || (this.lost.size > 0 && this.lost.has(buffer)) ? undefined : buffer.contents;
    const value = contents?.read(address - buffer.base, 0, bytes) ?? 0;
    this.wasKnown = contents?.wasKnown ?? false;
    return value;
  }

  /** Up to 4 bytes of one word. */
  write(address: number, _lane: number, bytes: number, value: number, isKnown: boolean): void {
    const buffer = this.bufferAt(address);
    if (!isKnown && !this.mayKnow(buffer)) return;
    if (this.words.size >= MOST_WORDS) return this.forgetBuffer(buffer);
    if (isKnown) this.filled.add(buffer);
    const within = address & 3;
    const word = this.words.get(address - within) ?? { value: 0, written: 0, known: 0 };
    this.words.set(address - within, word);
    const bits = (-1 >>> (32 - 8 * bytes)) << (8 * within);
    const flags = (WHOLE_WORD >> (4 - bytes)) << within;
    word.value = (word.value & ~bits) | ((value << (8 * within)) & bits);
    word.written |= flags;
    word.known = isKnown ? word.known | flags : word.known & ~flags;
  }

  forget(address: number, lane: number, bytes: number): void {
    for (let at = 0; at < bytes; at += 4) this.write(address + at, lane, Math.min(bytes, 4), 0, false);
  }

  forgetBuffer(buffer: Allocation): void {
    if (!this.mayKnow(buffer)) return;
    this.lost.add(buffer);
    this.filled.delete(buffer);
    for (const address of this.words.keys())
      if (address >= buffer.from && address < buffer.to) this.words.delete(address);
  }

  private bufferAt(address: number): Allocation {
    const { from, to } = this.buffer;
    return address >= from && address < to ? this.buffer : (this.buffer = this.memory.bufferAt(address));
  }
}
