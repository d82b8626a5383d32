import { fstatSync, readSync, statSync, writeSync } from 'node:fs';
import { fail } from '../base/errors.js';
import { causeOf } from '../io/cause.js';
import { formatSize } from '../base/format.js';
import { LIMITS } from '../base/limits.js';
import type { Stream } from './io.js';
import { run } from './program.js';

/** Repeats a read or a write on a pipe that is not ready. */
function patiently(transfer: () => number): number {
  for (;;) {
    try {
      return transfer();
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
    }
  }
}

function readStdin(): Uint8Array {
  const chunks: Buffer[] = [];
  const buffer = Buffer.allocUnsafe(1 << 20);
  for (let total = 0; total <= LIMITS.fileBytes;) {
    let length = 0;
    try {
      length = patiently(() => readSync(0, buffer));
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EOF')
        fail('unreadable', `cannot read standard input: ${causeOf(error)}`);
    }
    if (length === 0) return Buffer.concat(chunks);
    chunks.push(Buffer.from(buffer.subarray(0, length)));
    total += length;
  }
  return fail(
    'limit',
    `standard input is larger than ${formatSize(LIMITS.fileBytes)}`,
    'give a smaller input',
  );
}

/** Writes straight to a pipe or a file, so that nothing piles up in memory. A closed pipe ends the output quietly. */
function descriptorStream(descriptor: number): Stream {
  let open = true;
  const write = (text: string): void => {
    const bytes = Buffer.from(text);
    try {
      for (let at = 0; open && at < bytes.length;) at += patiently(() => writeSync(descriptor, bytes, at));
    } catch (error) {
      open = false;
      if ((error as NodeJS.ErrnoException).code !== 'EPIPE')
        fail('unreadable', `cannot write the output: ${causeOf(error)}`);
    }
  };
  return { write };
}

/** Node's own streams take milliseconds to set up, so they are asked for only where there may be a terminal. */
function streamOf(descriptor: number, own: () => Stream): Stream {
  return !isRedirected(descriptor) && own().isTTY ? own() : descriptorStream(descriptor);
}

function isRedirected(descriptor: number): boolean {
  try {
    const stats = fstatSync(descriptor);
    return stats.isFile() || stats.isFIFO() || stats.isSocket() || stats.rdev === statSync('/dev/null').rdev;
  } catch {
    return false;
  }
}

process.exitCode = run(process.argv.slice(2), {
  stdout: streamOf(1, () => process.stdout),
  stderr: streamOf(2, () => process.stderr),
  stdin: readStdin,
  env: process.env,
});
