/** Source code for reports. Debug information may name any path, and only the project's source code is shown. */
import { statSync } from 'node:fs';
import { dirname, isAbsolute, join, relative } from 'node:path';
import { collecting, type Warn } from '../base/errors.js';
import { fileName } from '../base/file-name.js';
import { LIMITS } from '../base/limits.js';
import { decodeText } from '../base/text.js';
import type { Reach } from './project.js';
import { realPath } from './real-path.js';

const SOURCE_FILE = /\.(?:cuh?|[ch](?:c|h|pp|xx|\+\+)?|[it]pp|in[lc]|py|jl|rs|f\d*|cuf|mojo)$/i;
/** Nobody misses the lines of the toolkit or of a library. */
const INSTALLED =
  /^\/(?:usr|opt)\/|-packages[\\/]|[\\/]targets[\\/][^\\/]+[\\/]include|GPU Computing Toolkit/;
const FOLDERS_ABOVE = 2;

export function isSourceFile(path: string): boolean {
  return SOURCE_FILE.test(realPath(path));
}

/** The file that the code in `codeFile` was compiled from, where it was recorded or else near `codeFile`. */
export function findSourceFile(
  recorded: string,
  codeFile: string,
  reach: Reach,
  warn?: Warn,
): { path: string; lines: string[] } | undefined {
  for (const path of candidates(recorded, codeFile)) {
    const lines = isSourceFile(path) ? linesOf(path, reach) : undefined;
    if (lines) return { path: shortened(path), lines };
  }
  const withheld = candidates(recorded, codeFile)[0];
  if (!INSTALLED.test(withheld) && isSourceFile(withheld) && isSmallFile(withheld) && !reach.holds(withheld))
    warn?.(
      'source files outside the project are not quoted; if they are yours, add --allow with their folder',
    );
  return undefined;
}

/** Nothing for a file that is out of reach, missing or too large to show. */
export function linesOf(path: string, reach: Reach): string[] | undefined {
  if (!reach.holds(path) || !isSmallFile(path)) return undefined;
  return collecting([], () => decodeText(reach.read(path), path).trimEnd().split('\n'));
}

function isSmallFile(path: string): boolean {
  try {
    const stats = statSync(path);
    return stats.isFile() && stats.size <= LIMITS.documentBytes;
  } catch {
    return false;
  }
}

function candidates(recorded: string, codeFile: string): string[] {
  const name = fileName(recorded);
  const folders = [dirname(codeFile)];
  while (folders.length <= FOLDERS_ABOVE) folders.push(join(folders[folders.length - 1], '..'));
  const nearby = folders.map((folder) => join(folder, name));
  return isAbsolute(recorded) ? [recorded, ...nearby] : [join(folders[0], recorded), recorded, ...nearby];
}

/** A path in the working folder, as it is reached from there. */
function shortened(path: string): string {
  const near = relative('.', path);
  return near.startsWith('..') ? path : near;
}
