// Runs the bundle on typical commands, then saves what V8 compiled for them. Another version of Node
// rejects the caches and compiles as usual.
const { readFileSync, writeFileSync } = require('node:fs');
const { resolve } = require('node:path');
const { Script } = require('node:vm');

/** Each cache holds those before it. Loading one takes time too, so commands that run no PTX get the small one. */
const CACHES = {
  small: [
    'analyze --gpu h100 --block 256 --grid 4096 --registers 64 --smem 4KiB --flops 2e9 --bytes 12GB',
    'occupancy --gpu a100 --block 256 --registers 64 --smem 4KiB',
    'occupancy examples/gate/before.log --gpu h100 --block 256',
    'analyze examples/gate/before.log --kernel fir* --gpu h100 --block 256 --grid 4096',
    'waves --gpu a100 --grid 109 --blocks-per-sm 1 --json',
    'roofline --gpu h100 --flops 2e9 --bytes 12GB',
  ],
  large: ['analyze examples/ptx/launches.yaml --json', 'analyze examples/transpose.yaml'],
};

function save() {
  const filename = resolve('dist/cli/main.cjs');
  const script = new Script(readFileSync(filename, 'latin1'), { filename });
  const main = script.runInThisContext();
  Object.assign(process.env, { GPUPERF_CACHE: 'off', GPUPERF_THREADS: '1' });
  for (const [name, commands] of Object.entries(CACHES)) {
    for (const command of commands) {
      process.argv = [process.execPath, 'gpuperf', ...command.split(' ')];
      process.exitCode = undefined;
      main(require, filename);
      if (process.exitCode !== 0) throw new Error(`the bundle fails on: gpuperf ${command}`);
    }
    writeFileSync(`${filename}.${name}.cache`, script.createCachedData());
  }
}

save();
