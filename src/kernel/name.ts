import { matchesPattern } from '../language/pattern.js';
import type { Kernel } from './kernel.js';

/** A kernel's name without its parameter list: `scale<float>(float*, int)` becomes `scale<float>`. */
export function withoutParameters(name: string): string {
  if (!name.endsWith(')')) return name;
  let depth = 0;
  for (let at = name.length - 1; at > 0; at--) {
    if (name[at] === ')') depth++;
    else if (name[at] === '(' && --depth === 0) return name[at - 1] === ' ' ? name : name.slice(0, at);
  }
  return name;
}

/** Whether a pattern covers the kernel's symbol or its name, with or without parameters and return type. */
export function matchesKernel(pattern: string, { name, symbol }: Pick<Kernel, 'name' | 'symbol'>): boolean {
  const spellings = [name, withoutParameters(name)].flatMap((full) => [full, full.replace(/^void /, '')]);
  return [...spellings, symbol].some(
    (spelling) => spelling !== undefined && matchesPattern(pattern, spelling),
  );
}
