/** Rewrites the source on its way into a bundle, so that a command starts and warms up sooner. */
import { resolve } from 'node:path';
import type { Plugin } from 'esbuild';
import ts from 'typescript';
import { indexedArrays } from './indexed-arrays.js';
import { lazyImports } from './lazy-imports.js';

/** For bundles of these files, and of what they import. */
export function rewriting(files: string[]): Plugin {
  const { config } = ts.readConfigFile('tsconfig.json', ts.sys.readFile);
  const { options } = ts.convertCompilerOptionsFromJson(config.compilerOptions, '.');
  const program = ts.createProgram(files, options);
  const transformers = [indexedArrays, lazyImports].map((rewrite) => rewrite(program.getTypeChecker()));
  const printed = new Map<string, string>();
  const contentsOf = (path: string): string => {
    const source = program.getSourceFile(path);
    if (!source) throw new Error(`${path} is not among the files to rewrite`);
    return ts.createPrinter().printFile(ts.transform(source, transformers).transformed[0]);
  };
  return {
    name: 'rewrites',
    setup: ({ onLoad, onResolve, initialOptions }) => {
      initialOptions.inject = [resolve('scripts/rewrites/flat-mapped.js')];
      // Resolved here, a file is not held to the "type" of package.json, and may become CommonJS.
      onResolve({ filter: /^\..*\.[jt]s$/ }, ({ path, resolveDir }) =>
        /[\\/]node_modules([\\/]|$)/.test(resolveDir.slice(process.cwd().length))
          ? undefined
          : { path: resolve(resolveDir, path.replace(/js$/, 'ts')) },
      );
      onLoad({ filter: /\.ts$/ }, ({ path }) => {
        if (!printed.has(path)) printed.set(path, contentsOf(path));
        return { contents: printed.get(path), loader: 'ts' };
      });
    },
  };
}
