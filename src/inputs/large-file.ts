/** Profiles can be far larger than memory. They are recognised by their start, and then read piece by piece. */
import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { collecting, fail } from '../base/errors.js';
import { formatSize, quote } from '../base/format.js';
import { crc32, fflate } from '../base/libraries.cjs';
import { LIMITS } from '../base/limits.js';
import { failAsCorruptGzip, isGzipped } from '../importers/gzip.js';
import { type Piece, type Source, sourceOf } from '../importers/importer.js';
import { importersOf } from '../importers/recognition.js';
import { causeOf } from '../io/cause.js';
import { kindOf, readFile } from '../io/files.js';

const MIB = 2 ** 20;
const PLAIN = { streamedFrom: 16 * MIB, pieceBytes: MIB / 16 };
/** A gzip file may expand a thousand times. */
const GZIPPED = { streamedFrom: MIB / 16, pieceBytes: MIB / 256 };
const START_BYTES = MIB;

/** The file as an input: whole, or as a stream if it is a large profile. The caller has checked that it may be read. */
export function openSource(file: string): Source {
  const size = kindOf(file) === 'file' ? statSync(file).size : 0;
  const start =
    size >= GZIPPED.streamedFrom && (size >= PLAIN.streamedFrom || isGzipFile(file))
      ? startOf(file)
      : undefined;
  // A stream is decoded as UTF-8, and a zero byte shows UTF-16.
  const streams =
    start && !start.bytes.includes(0) && collecting([], () => importersOf(start))?.at(0)?.streams;
  return streams ? { ...start, pieces: () => piecesOf(file) } : sourceOf(file, readFile(file));
}

/** Whether a file that is too large to read starts like nothing that holds kernels: weights, a data set. */
export function isBulkData(file: string): boolean {
  // A build may run for long before the compiler says anything.
  if (/\.log(?:\.gz)?$/i.test(file)) return false;
  const start = startOf(file);
  return start !== undefined && !collecting([], () => importersOf(start))?.length;
}

function startOf(file: string): Source | undefined {
  return collecting([], () => {
    const parts: Uint8Array[] = [];
    let length = 0;
    for (const { bytes } of piecesOf(file)) {
      parts.push(bytes);
      if ((length += bytes.length) >= START_BYTES) break;
    }
    return sourceOf(file, Buffer.concat(parts, Math.min(length, START_BYTES)));
  });
}

function isGzipFile(file: string): boolean {
  const [first] =
    collecting([], () => {
      const [start] = rawPieces(file, 2);
      return [start];
    }) ?? [];
  return first !== undefined && isGzipped(first);
}

function* piecesOf(file: string): Generator<Piece> {
  let total = 0;
  for (const piece of isGzipFile(file)
    ? gunzipped(rawPieces(file, GZIPPED.pieceBytes))
    : rawPieces(file, PLAIN.pieceBytes)) {
    if ((total += piece.bytes.length) > LIMITS.streamedBytes)
      fail('limit', `the profile is larger than ${formatSize(LIMITS.streamedBytes)}`, 'profile fewer steps');
    yield piece;
  }
}

function* rawPieces(file: string, pieceBytes: number): Generator<Piece> {
  const attempt = <T>(action: () => T): T => {
    try {
      return action();
    } catch (error) {
      return fail('unreadable', `cannot read ${quote(file)}: ${causeOf(error)}`, 'check the path');
    }
  };
  const [handle, size] = attempt(() => [openSync(file, 'r'), statSync(file).size]);
  try {
    for (let done = 0; ;) {
      const buffer = Buffer.allocUnsafe(pieceBytes);
      const length = attempt(() => readSync(handle, buffer));
      if (length === 0) return;
      yield { bytes: buffer.subarray(0, length), done: (done += length), size };
    }
  } finally {
    closeSync(handle);
  }
}

/** Node's zlib has no synchronous stream. The library checks no checksum, so that of the last member is checked here. */
function* gunzipped(packed: Iterable<Piece>): Generator<Piece> {
  const ready: Uint8Array[] = [];
  let [checksum, ending] = [0, Buffer.alloc(0)];
  const stream = new (fflate().Gunzip)((bytes) => {
    checksum = crc32().buf(bytes, checksum);
    ready.push(bytes);
  });
  stream.onmember = () => (checksum = 0);
  for (const piece of packed) {
    try {
      stream.push(piece.bytes, piece.done >= piece.size);
    } catch (error) {
      failAsCorruptGzip((error as Error).message);
    }
    ending = Buffer.concat([ending, piece.bytes.subarray(-8)]).subarray(-8);
    for (const bytes of ready.splice(0)) yield { ...piece, bytes };
  }
  if (ending.readInt32LE(0) !== checksum) failAsCorruptGzip('its checksum is wrong');
}
