// Runs the bundle on typical commands, then saves what V8 compiled for them. Another version of Node
// rejects the cache and compiles as usual.
const { readFileSync, writeFileSync } = require('node:fs');
const { resolve } = require('node:path');
const { Script } = require('node:vm');

const COMMANDS = [
  'analyze --gpu h100 --block 256 --grid 4096 --registers 64 --smem 4KiB --flops 2e9 --bytes 12GB',
  'analyze examples/ptx/launches.yaml --json',
  'occupancy --gpu a100 --block 256 --registers 64 --smem 4KiB',
  'waves --gpu a100 --grid 109 --blocks-per-sm 1 --json',
  'roofline --gpu h100 --flops 2e9 --bytes 12GB',
];

const filename = resolve('dist/cli/main.cjs');
const script = new Script(readFileSync(filename, 'latin1'), { filename });
const main = script.runInThisContext();
for (const command of COMMANDS) {
  process.argv = [process.execPath, 'gpuperf', ...command.split(' ')];
  main(require, filename);
  if (process.exitCode) throw new Error(`the bundle fails on: gpuperf ${command}`);
}
writeFileSync(`${filename}.cache`, script.createCachedData());
