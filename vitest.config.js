import { argv } from 'node:process';
import { defineConfig } from 'vitest/config';
import { compiledSource } from './scripts/compiled-source.ts';
import { LESS_OPTIMIZATION } from './src/cli/compiler-settings.ts';

export default defineConfig({
  // In watch mode, Vitest has to see the source to notice a change.
  plugins: argv.includes('run') ? [compiledSource()] : [],
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: 'scripts/build-specs.ts',
    // Loading the source anew for each file took longer than the tests.
    isolate: false,
    execArgv: [...LESS_OPTIMIZATION, '--min-semi-space-size=32', '--max-semi-space-size=64'],
    // Each Node that a test starts would read these certificates first.
    env: { NODE_EXTRA_CA_CERTS: '' },
    maxWorkers: '100%',
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
