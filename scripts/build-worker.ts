import { build, type Plugin } from 'esbuild';

/** Bundles what a worker thread runs. The command line and the library share it. */
export async function buildWorker(outfile: string, plugins: Plugin[] = []): Promise<void> {
  await build({
    plugins,
    entryPoints: ['./src/worker.ts'],
    outfile,
    bundle: true,
    platform: 'node',
    target: 'node20',
    format: 'cjs',
    minifySyntax: true,
    minifyWhitespace: true,
    lineLimit: 200,
    logLevel: 'warning',
    banner: { js: '"use strict"; const importUrl = require("node:url").pathToFileURL(__filename).href;' },
    define: { 'import.meta.url': 'importUrl' },
  });
}
