import { LIMITS } from '../base/limits.js';
import { platform } from '../platform/index.js';
import { newDemangler } from './wasm-demangler.js';

const SLICE_MILLISECONDS = 1000;
const MOST_ABANDONED = 3;

/** What nvcc puts before a static kernel's symbol with `-rdc`: the length of a module's id, which follows. */
const STATIC_WRAPPER = /^__nv_static_(\d+)_/;
/** What clang puts after it with `-fgpu-rdc`, ending in a hash of the command line. */
const STATIC_SUFFIX = /(?:\.(?:static|intern|anon)\.|__(?:static|intern)__)[\da-f]{8,}$/;

/** Kept from call to call, since making one takes longer than demangling a name. */
let instance: ReturnType<typeof newDemangler> | undefined;

export function demangle(symbol: string): string {
  return demangleAll([symbol])[0];
}

/**
 * The names as C++ spells them, without return types and without anything that changes from build to build.
 *
 * Back-references let a symbol of 300 characters stand for a name of terabytes. So the work runs in slices
 * that can be interrupted, and a symbol that takes a whole slice by itself stays as it is.
 */
export function demangleAll(symbols: readonly string[], onProgress?: (done: number) => void): string[] {
  const names = symbols.map((symbol) => withoutHashes(unwrapped(symbol)));
  let next = names.findIndex((name) => mangledSpellings(name).length > 0);
  for (let abandoned = 0; next >= 0 && next < names.length && abandoned < MOST_ABANDONED;) {
    const first = next;
    const demangler = (instance ??= newDemangler());
    const work = (): void => {
      for (; next < names.length; next++) {
        const name = mangledSpellings(unwrapped(symbols[next])).map(demangler).find(Boolean);
        if (name) names[next] = withoutHashes(withPlainLiterals(name));
      }
    };
    try {
      platform.runWithin(SLICE_MILLISECONDS, work);
    } catch {
      instance = undefined;
      if (next === first) {
        next++;
        abandoned++;
      }
      onProgress?.(next);
    }
  }
  return names;
}

/** The source file that nvcc names, between two hashes, in the symbol of a kernel that is private to it. */
export function sourceFileIn(symbol: string): string | undefined {
  const id = /(?:_GLOBAL__N_|_INTERNAL|^__nv_static_\d+_)_[\da-f]{8}_(\d{1,3})_(\w+)/.exec(symbol);
  return id?.[2].slice(0, Number(id[1])).replace(/_(?=[a-z]+$)/, '.');
}

function unwrapped(symbol: string): string {
  const wrapper = STATIC_WRAPPER.exec(symbol);
  const inner = wrapper && symbol.slice(wrapper[0].length + Number(wrapper[1]) + 1);
  return (inner || symbol).replace(/^void /, '').replace(STATIC_SUFFIX, '') || symbol;
}

/** What to try. Markdown eats the outer underscores of a pasted symbol. */
function mangledSpellings(symbol: string): string[] {
  if (symbol.length > LIMITS.symbolLength) return [];
  if (symbol.startsWith('_Z')) return [symbol];
  return /^Z[N\d]\w+$/.test(symbol) ? [`_${symbol}`, `_${symbol}_`] : [];
}

const LITERAL_SUFFIXES: Readonly<Record<string, string>> = {
  'unsigned int': 'u',
  long: 'l',
  'unsigned long': 'ul',
  'long long': 'll',
  'unsigned long long': 'ull',
};

/** Writes literals as profilers do: `4u`. */
function withPlainLiterals(name: string): string {
  return name.replace(/\(([a-z ]{4,18})\)(-?\d+)/g, (cast, type: string, value: string) =>
    Object.hasOwn(LITERAL_SUFFIXES, type) ? value + LITERAL_SUFFIXES[type] : cast,
  );
}

/** nvcc names two kinds of namespace after a hash of the file, and some profilers print them so. */
function withoutHashes(name: string): string {
  return name.replace(/\b_INTERNAL_\w+::/g, '').replace(/\b_GLOBAL__N_\w+::/g, '(anonymous namespace)::');
}
