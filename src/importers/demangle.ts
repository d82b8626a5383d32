import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { runInNewContext } from 'node:vm';
import { LIMITS } from '../language/limits.js';

/** What gecko-profiler-demangle's module exports. Its own loader needs a bundler that links WASM. */
interface Demangler {
  memory: { buffer: ArrayBuffer };
  demangle_any: (address: number, length: number) => [address: number, length: number];
  __wbindgen_malloc: (length: number, alignment: number) => number;
  __wbindgen_free: (address: number, length: number, alignment: number) => void;
}

declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object, imports: object) => { exports: Demangler };
};

const SLICE_MILLISECONDS = 1000;
const MOST_ABANDONED = 3;
const LONGEST_NAME = 16 * LIMITS.symbolLength;

let compiled: object | undefined;

/** The name as C++ spells it, without a return type and without anything that changes from build to build. */
export function demangle(symbol: string): string {
  return demangleAll([symbol])[0];
}

/**
 * Back-references let a symbol of 300 characters stand for a name of terabytes. So the work runs in slices
 * that can be interrupted, and a symbol that takes a whole slice by itself stays as it is.
 */
export function demangleAll(symbols: readonly string[], onProgress?: (done: number) => void): string[] {
  const names = symbols.map((symbol) => symbol.replace(/^void /, ''));
  let next = symbols.findIndex((symbol) => mangledSpellings(symbol).length > 0);
  for (let abandoned = 0; next >= 0 && next < symbols.length && abandoned < MOST_ABANDONED;) {
    const first = next;
    const demangler = newDemangler();
    const work = (): void => {
      for (; next < symbols.length; next++) names[next] = firstName(demangler, symbols[next]) ?? names[next];
    };
    try {
      runInNewContext('work()', { work }, { timeout: SLICE_MILLISECONDS });
    } catch {
      if (next === first) {
        next++;
        abandoned++;
      }
      onProgress?.(next);
    }
  }
  return names;
}

function newDemangler(): Demangler {
  compiled ??= new WebAssembly.Module(
    readFileSync(createRequire(import.meta.url).resolve('gecko-profiler-demangle/index_bg.wasm')),
  );
  const imports = { './index_bg.js': { __wbindgen_init_externref_table: () => undefined } };
  return new WebAssembly.Instance(compiled, imports).exports;
}

/** What to try. Markdown eats the outer underscores of a pasted symbol, and `-rdc` wraps a static kernel's. */
function mangledSpellings(symbol: string): string[] {
  if (symbol.length > LIMITS.symbolLength) return [];
  if (symbol.startsWith('_Z')) return [symbol];
  if (/^Z[N\d]\w+$/.test(symbol)) return [`_${symbol}`, `_${symbol}_`];
  const wrapper = /^__nv_static_(\d+)_/.exec(symbol);
  return wrapper ? mangledSpellings(symbol.slice(wrapper[0].length + Number(wrapper[1]) + 1)) : [];
}

function firstName(demangler: Demangler, symbol: string): string | undefined {
  for (const spelling of mangledSpellings(symbol)) {
    const name = rawName(demangler, spelling);
    // A symbol that it cannot read comes back without its first underscore.
    if (name && !spelling.endsWith(name)) return tidied(name);
  }
  return undefined;
}

function rawName(demangler: Demangler, symbol: string): string | undefined {
  const size = Buffer.byteLength(symbol);
  const input = demangler.__wbindgen_malloc(size, 1) >>> 0;
  Buffer.from(demangler.memory.buffer, input, size).write(symbol);
  const [output, length] = demangler.demangle_any(input, size);
  const name =
    length > LONGEST_NAME ? undefined : Buffer.from(demangler.memory.buffer, output >>> 0, length).toString();
  demangler.__wbindgen_free(output, length, 1);
  return name;
}

const LITERAL_SUFFIXES: Readonly<Record<string, string>> = {
  'unsigned int': 'u',
  long: 'l',
  'unsigned long': 'ul',
  'long long': 'll',
  'unsigned long long': 'ull',
};

/** Writes literals as profilers do (`4u`), and drops the namespace that nvcc names after a hash of the file. */
function tidied(name: string): string {
  if (!/\)[-\d]|_INTERNAL_/.test(name)) return name;
  return name
    .replace(/\(([a-z ]{4,18})\)(-?\d+)/g, (cast, type: string, value: string) =>
      Object.hasOwn(LITERAL_SUFFIXES, type) ? value + LITERAL_SUFFIXES[type] : cast,
    )
    .replace(/\b_INTERNAL_\w+::/g, '');
}
