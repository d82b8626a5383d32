import { readFileSync } from 'node:fs';
import { deflateSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { InputError } from '../../src/base/errors.js';
import { decodeRecording } from '../../src/recording/decode.js';
import { framesIn, inMemory } from '../../src/recording/frames.js';
import { recordSchemas } from '../../src/recording/record-schema.js';
import type { Recording } from '../../src/recording/recording.js';
import { fileOf, gather, indices, program } from '../support/recordings.js';
import { cases } from '../support/properties.js';

const RELEASED = readFileSync('test/fixtures/released/1/recording.gpuperf');
const START = 'gpuperf recording 1\n';

/** As docs/run.md describes a frame, with no checksums. */
function frame(record: object | string, data: Uint8Array = Buffer.alloc(0)): Buffer {
  const json = Buffer.from(typeof record === 'string' ? record : JSON.stringify(record));
  return Buffer.concat([Buffer.from(Uint32Array.of(json.length, 0, data.length, 0).buffer), json, data]);
}

function written(...frames: Buffer[]): Buffer {
  return Buffer.concat([Buffer.from(START), frame({ type: 'program', name: 'a' }), ...frames]);
}

function readWhole(bytes: Uint8Array): Recording {
  const recording = decodeRecording(bytes);
  for (const record of [...recording.modules, ...recording.events])
    if ('contents' in record) record.contents?.read();
  return recording;
}

describe('a recording of format 1', () => {
  it('opens whole, with every type of record', () => {
    const stored = Array.from(framesIn(inMemory(RELEASED), false), ({ json }) => JSON.parse(json));
    const { program, modules, kernels, events, ending } = readWhole(RELEASED);
    expect([program, ...modules, ...kernels, ...events, ending]).toMatchObject(
      stored.map(({ deflated, sameAs, ...record }) => record),
    );
    expect(new Set(stored.map(({ type }) => type))).toEqual(new Set(Object.keys(recordSchemas())));
  });

  it('notices every changed byte, and every cut', () => {
    // It stays odd, so that it meets every place in a word.
    const step = Math.ceil(RELEASED.length / cases(RELEASED.length / 7)) | 1;
    for (let at = 0; at < RELEASED.length; at += step) {
      const changed = Buffer.from(RELEASED);
      changed[at] ^= 0x10;
      expect(() => readWhole(changed), `byte ${at}`).toThrow(InputError);
    }
    const boundaries = new Set(
      Array.from(framesIn(inMemory(RELEASED), false), ({ offset }) => offset).slice(1),
    );
    for (let length = 0; length < RELEASED.length; length += step)
      if (!boundaries.has(length))
        expect(() => readWhole(RELEASED.subarray(0, length)), `${length} bytes`).toThrow(InputError);
    for (const length of boundaries)
      expect(readWhole(RELEASED.subarray(0, length)).ending.cause).toBe('truncated');
  });
});

describe('decoding', () => {
  const write = { type: 'write', address: 0, bytes: 4 };

  it('reads plain, compressed and repeated data, and skips what a later release adds', () => {
    const data = Buffer.from('abcd');
    const { events } = decodeRecording(
      written(
        frame({ ...write, later: 1 }, data),
        frame({ type: 'later' }, data),
        frame({ ...write, deflated: 4 }, deflateSync('efgh')),
        frame({ ...write, sameAs: 1 }),
        frame(write),
      ),
    );
    expect(
      events.map((event: any) => event.contents && Buffer.from(event.contents.read()).toString()),
    ).toEqual(['abcd', 'efgh', 'efgh', undefined]);
  });

  it('drops an unfinished record of a program that was seen to die', () => {
    const ending = { type: 'end', cause: 'signal', detail: 'SIGKILL' } as const;
    const bytes = written(frame({ type: 'free', address: 1 }), frame(write, Buffer.from('abcd'))).subarray(
      0,
      -1,
    );
    expect(decodeRecording(bytes, { ending })).toMatchObject({ events: [{ type: 'free' }], ending });
  });

  it.each([
    ['format version 2', Buffer.from('gpuperf recording 2\n')],
    ['no format version', Buffer.from('gpuperf recording 1\r\n')],
    ['not JSON', written(frame('{'))],
    ['"grid.0" of a "launch" record', written(frame(gather({ grid: [0, 1, 1] })))],
    ['"args.0" of a "launch" record', written(frame(gather({ args: ['xyz'] })))],
    ['kernels that it does not hold', written(frame(gather()))],
    ['differ in length', written(frame(write, Buffer.from('abc')))],
    ['differ in length', written(frame({ ...write, sameAs: 0 }))],
    ['cannot be expanded', written(frame({ ...write, deflated: 4 }, deflateSync(Buffer.alloc(1e6))))],
    ['length of compressed data', written(frame({ type: 'module', deflated: 2 ** 40 }, deflateSync('a')))],
    ['code expands to over', written(frame({ type: 'module', deflated: 2 ** 30 }, deflateSync('a')))],
    ['records follow its end', written(frame({ type: 'end', cause: 'exit' }), frame(write))],
  ])('refuses with "%s"', (message, bytes) => {
    expect(() => readWhole(bytes)).toThrow(message);
  });

  it('stores the same data once', () => {
    const same = indices(3);
    const { events } = decodeRecording(fileOf(program([same, same])));
    expect((events[4] as any).contents).toBe((events[3] as any).contents);
  });
});
