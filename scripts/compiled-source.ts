/**
 * Lets the tests import the source as plain JavaScript. Vitest would transform each file for itself, and reach every
 * imported name through a getter, which makes the executor and the models much slower than they are in the product.
 */
import { cpSync, readdirSync, rmSync } from 'node:fs';
import { dirname, join, resolve, sep } from 'node:path';
import { buildSync } from 'esbuild';
import type { Plugin } from 'vitest/config';

/** Beside `src/`, so that paths to the package's other folders hold. */
const COMPILED = '.compiled';

export function compiledSource(): Plugin {
  const source = resolve('src') + sep;
  return {
    name: 'compiled source',
    enforce: 'pre',
    config: () => {
      compile();
      return { test: { server: { deps: { external: [new RegExp(`/\\${COMPILED}/`)] } } } };
    },
    resolveId: (id, importer) => {
      const path = importer && id.startsWith('.') ? resolve(dirname(importer), id) : '';
      return path.startsWith(source) ? resolve(COMPILED, path.slice(source.length)) : undefined;
    },
  };
}

function compile(): void {
  rmSync(COMPILED, { recursive: true, force: true });
  buildSync({
    entryPoints: ['src/**/*.ts'],
    outdir: COMPILED,
    outbase: 'src',
    format: 'esm',
    target: 'node20',
    sourcemap: 'inline',
    sourcesContent: false,
    logLevel: 'error',
  });
  for (const file of readdirSync('src', { recursive: true, encoding: 'utf8' }))
    if (file.endsWith('.cjs')) cpSync(join('src', file), join(COMPILED, file));
}
