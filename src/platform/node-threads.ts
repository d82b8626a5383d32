import { os, workerThreads } from './libraries.cjs';
import type { Threads } from './platform.js';

/** V8 lets a small heap grow less between collections. A launch that needs more is left to the caller. */
const HEAP = { maxOldGenerationSizeMb: 256, maxYoungGenerationSizeMb: 48 };

/** `entry` is the bundle of src/worker.ts. */
export function nodeThreads(entry: URL | string): Threads {
  return {
    cores: () => os().availableParallelism(),
    start: (data) => {
      const { MessageChannel, receiveMessageOnPort, Worker } = workerThreads();
      const { port1, port2: port } = new MessageChannel();
      const worker = new Worker(entry, {
        workerData: { data, port },
        transferList: [port],
        execArgv: [],
        resourceLimits: HEAP,
      });
      // The jobs of a thread that fails are left to the caller.
      worker.on('error', () => {}).unref();
      return {
        *received() {
          for (let next; (next = receiveMessageOnPort(port1));) yield next.message;
        },
        stop: () => (port1.close(), void worker.terminate()),
      };
    },
  };
}
