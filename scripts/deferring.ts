import type { Plugin } from 'esbuild';

const NAMESPACE = 'deferred';

/** Makes the bundle load these modules when one of their exports is first used, and not at every start. */
export function deferring(modules: readonly string[]): Plugin {
  return {
    name: NAMESPACE,
    setup(build) {
      build.onResolve({ filter: new RegExp(`^(${modules.join('|')})$`) }, ({ path, namespace }) =>
        namespace === NAMESPACE ? undefined : { path, namespace: NAMESPACE },
      );
      // esbuild copies a module's own properties on import, but keeps its prototype.
      build.onLoad({ filter: /./, namespace: NAMESPACE }, ({ path }) => ({
        resolveDir: '.',
        contents: `let real;
          const get = (_, key) => (key === '__esModule' ? undefined : (real ??= require(${JSON.stringify(path)}))[key]);
          module.exports = Object.create(new Proxy({}, { get }));`,
      }));
    },
  };
}
