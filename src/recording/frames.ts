/**
 * The container of a recording: the line `gpuperf recording 1\n`, then one frame for each record.
 *
 *   u32 u32   the length of the JSON, and its CRC-32      (little-endian)
 *   u32 u32   the length of the data, and its CRC-32
 *   the JSON, one object in UTF-8
 *   the data: a module's or a write's contents. With `"deflated": N` in the JSON, a zlib stream of N bytes
 *
 * A write with `"sameAs": I` and no data has the data of an earlier write: of those with data, the one at index I.
 * A CRC of 0 is not checked. Frames are only ever appended, so a writer that dies leaves all that came before.
 */
import { fail } from '../base/errors.js';
import { crc32 } from '../base/libraries.cjs';
import { formatCount, formatSize } from '../base/format.js';
import { LIMITS } from '../base/limits.js';

const FORMAT_VERSION = 1;
const MAGIC = 'gpuperf recording ';
const FRAME_HEADER = 16;
/** Records are read this much at a time, and data only when it is asked for. */
const WINDOW = 64 * 1024;

/** A file that need not be in memory. `read` returns exactly the bytes asked for. */
export interface RandomAccess {
  size: number;
  read: (offset: number, length: number) => Uint8Array;
}

export interface Frame {
  offset: number;
  json: string;
  dataLength: number;
  data: () => Uint8Array;
}

const decoder = new TextDecoder();
const encoder = new TextEncoder();

export function inMemory(bytes: Uint8Array): RandomAccess {
  return { size: bytes.length, read: (offset, length) => bytes.subarray(offset, offset + length) };
}

/** Goes by the first bytes of a file. */
export function isRecording(start: Uint8Array): boolean {
  return decoder.decode(start.subarray(0, MAGIC.length)) === MAGIC;
}

export function damaged(offset: number, cause: string): never {
  const message = `the recording is damaged at byte ${formatCount(offset)}: ${cause}`;
  return fail(
    'corrupt',
    message,
    'copy it again as a binary file, or record it again with "gpuperf run --save"',
  );
}

/** With `mayBeCut`, a last frame that its writer did not finish is left out, and is no error. */
export function* framesIn(file: RandomAccess, mayBeCut: boolean): Generator<Frame> {
  const read = buffered(file);
  for (let offset = skipFirstLine(file); offset < file.size;) {
    const start = offset;
    const header = read(start, Math.min(FRAME_HEADER, file.size - start));
    const [jsonLength, jsonCrc, dataLength, dataCrc] = [0, 4, 8, 12].map((at) => wordAt(header, at));
    const dataStart = start + FRAME_HEADER + jsonLength;
    offset = dataStart + dataLength;
    if (offset > file.size) return mayBeCut ? undefined : damaged(start, 'the file ends inside a record');
    if (jsonLength > LIMITS.recordBytes) damaged(start, `a record is over ${formatSize(LIMITS.recordBytes)}`);
    if (dataLength > LIMITS.recordDataBytes)
      damaged(start, `a record's data is over ${formatSize(LIMITS.recordDataBytes)}`);
    const json = decoder.decode(checked(read(start + FRAME_HEADER, jsonLength), jsonCrc, start));
    const data = (): Uint8Array => checked(file.read(dataStart, dataLength), dataCrc, start);
    if (dataLength === 0 && dataCrc !== 0) damaged(start, 'a checksum does not match');
    yield { offset: start, json, dataLength, data };
  }
}

export function firstLine(): Uint8Array {
  return encoder.encode(`${MAGIC}${FORMAT_VERSION}\n`);
}

/** All of a frame but its data, which follows it. */
export function frameHead(record: object, data: Uint8Array = new Uint8Array()): Uint8Array {
  const json = encoder.encode(JSON.stringify(record));
  const head = new Uint8Array(FRAME_HEADER + json.length);
  const view = new DataView(head.buffer);
  [json.length, crcOf(json), data.length, crcOf(data)].forEach((word, i) =>
    view.setUint32(4 * i, word, true),
  );
  head.set(json, FRAME_HEADER);
  return head;
}

function skipFirstLine(file: RandomAccess): number {
  const start = decoder.decode(file.read(0, Math.min(file.size, 32)));
  if (!start.startsWith(MAGIC))
    fail('unrecognised', 'this is not a recording', 'make one with "gpuperf run --save"');
  const version =
    /^[1-9]\d*(?=\n)/.exec(start.slice(MAGIC.length))?.[0] ?? damaged(0, 'it has no format version');
  if (Number(version) > FORMAT_VERSION) {
    const message = `the recording has format version ${version}, and this gpuperf reads version ${FORMAT_VERSION}`;
    fail('unsupported', message, 'upgrade gpuperf, or record it again');
  }
  return MAGIC.length + version.length + 1;
}

function buffered(file: RandomAccess): RandomAccess['read'] {
  let start = 0;
  let window: Uint8Array = new Uint8Array();
  return (offset, length) => {
    if (offset + length > start + window.length) {
      start = offset;
      window = file.read(offset, Math.min(Math.max(length, WINDOW), file.size - offset));
    }
    return window.subarray(offset - start, offset - start + length);
  };
}

function wordAt(bytes: Uint8Array, at: number): number {
  return (bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24)) >>> 0;
}

function checked(bytes: Uint8Array, crc: number, offset: number): Uint8Array {
  return crc === 0 || crc === crcOf(bytes) ? bytes : damaged(offset, 'a checksum does not match');
}

function crcOf(bytes: Uint8Array): number {
  return crc32().buf(bytes) >>> 0;
}
