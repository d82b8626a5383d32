import type { Kernel } from '../kernel/kernel.js';
import { numberIn } from './lines.js';

/** The figures in a `Used 32 registers, ...` line of ptxas or nvlink. `8+16 bytes smem` is 24. */
export function readUsage(message: string): Pick<Kernel, 'registers' | 'barriers' | 'smem'> {
  const smem = /\b(\d{1,15})(?:\+(\d{1,15}))?\s*bytes\s*smem/.exec(message);
  return {
    registers: numberIn(message, /(\d{1,9}) registers/),
    barriers: numberIn(message, /\b(\d{1,9})\s*barrier/),
    smem: smem ? Number(smem[1]) + Number(smem[2] ?? 0) : undefined,
  };
}

/** The name that `text` starts with, in whatever quotes an editor left it, and the text after it. */
export function quotedName(text: string): { name: string; after: string } {
  const start = /^['"‘’“`]{0,2}/.exec(text)?.[0].length ?? 0;
  const end = /['"’”`](?=\s?for\b|:| uses |\s?$)| for (?=\W?sm_)/.exec(text.slice(start));
  if (!end) return { name: text.slice(start).trim(), after: '' };
  const name = text.slice(start, start + end.index).replace(/['"]$/, '');
  return { name, after: text.slice(start + end.index) };
}

export function archIn(text: string): string | undefined {
  return /\bsm_\d{2,3}[a-z]?\b/.exec(text)?.[0];
}
