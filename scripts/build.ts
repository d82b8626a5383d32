/** Builds dist/: the command line, the library and its core with their types, and the parsed specs. */
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { build, type Metafile } from 'esbuild';
import { platform } from '../src/platform/index.js';
import { buildCore } from './build-core.js';
import buildSpecs from './build-specs.js';
import { buildWorker } from './build-worker.js';
import { rewriting } from './rewrites/plugin.js';

const require = createRequire(import.meta.url);
const define = { SOURCE_DIGEST: JSON.stringify(sourceDigest()) };
const common = { bundle: true, platform: 'node', target: 'node20', logLevel: 'warning', define } as const;

for (const folder of ['cli', 'core', 'library', 'types', 'worker'])
  rmSync(`dist/${folder}`, { recursive: true, force: true });
buildSpecs();
const rewrites = rewriting(sourceFiles().map((file) => resolve('src', file)));

// The bundle is one function expression, which bin/gpuperf.cjs compiles with the code cache and calls.
const { metafile } = await build({
  ...common,
  entryPoints: ['./src/cli/main.ts'],
  outfile: 'dist/cli/main.cjs',
  format: 'cjs',
  minifySyntax: true,
  minifyIdentifiers: true,
  minifyWhitespace: true,
  lineLimit: 200,
  banner: {
    js: '(function (require, __filename) { "use strict"; const module = {}; const importUrl = require("node:url").pathToFileURL(__filename).href;',
  },
  footer: { js: '})' },
  metafile: true,
  plugins: [
    rewrites,
    {
      // Commander needs it only for subcommands that are programs of their own, and it takes milliseconds to load.
      name: 'commander without child_process',
      setup: ({ onLoad, onResolve }) => {
        onResolve({ filter: /^node:child_process$/ }, ({ path, importer }) =>
          /[\\/]commander[\\/]/.test(importer) ? { path, namespace: 'unused' } : undefined,
        );
        onLoad({ filter: /./, namespace: 'unused' }, () => ({ contents: '' }));
      },
    },
  ],
});
// ASCII is the quickest to read, and esbuild leaves regular expressions as they are.
const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
writeFileSync(
  'dist/cli/main.cjs',
  readFileSync('dist/cli/main.cjs', 'utf8').replace(/[\x80-\uffff]/g, escape),
);
writeFileSync('dist/cli/LICENSES.txt', licences(metafile));
execFileSync(process.execPath, ['scripts/save-code-cache.cjs'], { stdio: ['ignore', 'ignore', 'inherit'] });

await build({
  ...common,
  entryPoints: ['src/index.ts'],
  outfile: 'dist/library/index.js',
  format: 'esm',
  packages: 'external',
  banner: {
    js: `import { createRequire as requireFor } from 'node:module';\nconst require = requireFor(import.meta.url);`,
  },
});
await buildWorker('dist/worker/index.cjs', [rewrites]);
writeFileSync('dist/core/LICENSES.txt', licences(await buildCore('dist/core/index.js')));
execFileSync(process.execPath, [require.resolve('typescript/bin/tsc'), '-p', 'tsconfig.types.json'], {
  stdio: 'inherit',
});

function sourceFiles(): string[] {
  return readdirSync('src', { recursive: true, encoding: 'utf8' })
    .filter((file) => /\.c?[jt]s$/.test(file))
    .sort();
}

/** Cached results are valid for one source and one set of libraries. */
function sourceDigest(): string {
  const hash = createHash('sha256')
    .update(JSON.stringify(platform.specTexts()))
    .update(readFileSync('package.json'));
  for (const file of sourceFiles()) hash.update(readFileSync(`src/${file}`));
  return hash.digest('hex').slice(0, 16);
}

/** The licences of the packages whose code is in the bundle. */
function licences({ inputs }: Metafile): string {
  const folders = new Set(
    Object.keys(inputs).flatMap((input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? []),
  );
  return [...folders]
    .sort()
    .map((folder) => {
      const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
      const files = readdirSync(folder).filter((file) => /^licen[cs]e/i.test(file));
      return [
        `${name} ${version} (${license})`,
        ...files.map((file) => readFileSync(`${folder}/${file}`, 'utf8')),
      ].join('\n\n');
    })
    .join('\n\n');
}
