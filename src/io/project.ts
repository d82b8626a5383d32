/** The one place that decides which files a run may read and write. docs/ci.md gives the rules. */
import { existsSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { collecting, fail, type Problem, InputError } from '../base/errors.js';
import { quote } from '../base/format.js';
import { causeOf } from './cause.js';
import { kindOf, readFile, readTextFile, requireWritable } from './files.js';
import { ancestry, isWithin, linkTarget, realPath } from './real-path.js';

/** What the user, or one file, may name. */
export interface Reach {
  holds: (path: string) => boolean;
  /** Refuses a path that is out of reach, and else notes it as an input. */
  require: (path: string) => void;
  read: (path: string) => Uint8Array;
  /** Whether the path may be looked at to see if it holds a compiler's output or a spec. */
  mayOpen: (path: string) => boolean;
  /**
   * What `parse` makes of a compiler's output or a spec. Such a file may lie out of reach, except in a check, and then
   * its errors are withheld, since they would quote it.
   */
  parsed: <T>(path: string, parse: () => T) => T;
}

/** Git keeps the runner's credentials there. */
const GIT_FOLDER = /[\\/]\.git(?:[\\/]|$)/i;
/** Standard streams, and the pipes of a shell's `<(...)`. */
const DEVICE = /^\/(?:dev\/(?:std\w+|null|tty|fd\/\d+)|proc\/self\/fd\/\d+)$/;

/**
 * The git checkout around the working folder, or else that folder. Its files and links may be a stranger's, so they
 * lead nowhere but to the project and to what the user allows. Every comparison is of real paths.
 */
export class Project {
  private readonly root = rootOf(resolve('.'));
  private readonly allowed: string[];
  /** The projects of the inputs that the user named outside this one. Each may name its own files. */
  private readonly others = new Set<string>();
  private readonly inputs = new Set<string>();
  private readonly kept = new Set<string>();
  private readonly specs = new Map<string, string>();
  private isSealed = false;

  constructor(allowed: readonly string[] = []) {
    this.allowed = allowed.map((path) => {
      const real = realPath(path);
      if (this.isReachedFromInside(path) && !isWithin(this.root, real)) {
        const hint = 'give the path that it leads to, since a checkout can change a link';
        fail('usage', `--allow names ${quote(path)}, a link out of the project`, hint);
      }
      return real;
    });
  }

  /** From now on, nothing that is out of reach is opened at all. */
  seal(): void {
    this.isSealed = true;
  }

  /** For a path that the user gave. A link in it still cannot lead out of the project that the link is in. */
  named(path: string): Reach {
    if (this.isReachedFromInside(path)) return this.reachOf([]);
    const whole = resolve(path);
    if (DEVICE.test(whole)) return this.reachOf([realPath(whole)]);
    const other = rootOf(kindOf(whole) === 'folder' ? whole : dirname(whole));
    this.others.add(other);
    return this.reachOf([other]);
  }

  /** For a path in the file `namedBy`, or else one that the user gave. */
  reach(path: string, namedBy: string | undefined): Reach {
    return namedBy === undefined ? this.named(path) : this.from(namedBy);
  }

  /** For the paths that are written in `file`. */
  from(file: string): Reach {
    if (this.others.size === 0) return this.reachOf([]);
    const real = realPath(file);
    const around = [...this.others].filter((other) => isWithin(other, real));
    return this.reachOf(isWithin(this.root, real) ? [] : around);
  }

  /** What `parse` makes of a spec's text. A run may ask several times, and a pipe can be read only once. */
  spec<T>(file: string, namedBy: string | undefined, parse: (text: string) => T): T {
    return this.reach(file, namedBy).parsed(file, () => {
      const text = this.specs.get(file) ?? readTextFile(file);
      this.specs.set(file, text);
      return parse(text);
    });
  }

  /** Refuses an output of the user's that leaves the project by a link, is an input so far, or cannot be written. */
  refuseAsOutput(path: string, flag: string): void {
    const real = realPath(path);
    const { holds, mayOpen } = this.reachOf([]);
    // A build folder may be a link to another disk. A link to one file would replace a file that the user did not name.
    const keepsName = linkTarget(path) === undefined;
    if (this.isReachedFromInside(path) && !(keepsName ? mayOpen(path) : holds(path)))
      throw new InputError(outOfReach(path));
    if (
      ((this.inputs.has(real) || this.kept.has(real)) && !DEVICE.test(resolve(path))) ||
      isHardLinkTo(path, this.inputs)
    )
      fail('usage', `${flag} would overwrite the input ${quote(path)}`, 'name another file');
    requireWritable(path);
  }

  /** Keeps outputs from replacing a file that this run does not read. */
  protect(path: string): void {
    this.kept.add(realPath(path));
  }

  private reachOf(more: readonly string[]): Reach {
    const roots = [this.root, ...this.allowed, ...more];
    const holdsReal = (real: string): boolean =>
      this.inputs.has(real) ||
      roots.some((root) => isWithin(root, real) && !GIT_FOLDER.test(real.slice(root.length)));
    const requireInReach = (path: string): void => {
      const real = realPath(path);
      if (!holdsReal(real)) throw new InputError(outOfReach(path));
      this.inputs.add(real);
    };
    const read = (path: string): Uint8Array => {
      requireInReach(path);
      return readFile(path);
    };
    const holds = (path: string): boolean => holdsReal(realPath(path));
    const mayOpen = (path: string): boolean =>
      holds(path) || (!this.isSealed && !GIT_FOLDER.test(realPath(path)));
    const parsed = <T>(path: string, parse: () => T): T => {
      if (holds(path) || !mayOpen(path)) {
        requireInReach(path);
        return parse();
      }
      if (!kindOf(path))
        fail('unreadable', `cannot read ${quote(path)}: ${causeOf({ code: 'ENOENT' })}`, 'check the path');
      this.protect(path);
      const value = collecting([], parse);
      if (value === undefined) throw new InputError(withheld(path));
      return value;
    };
    return { holds, require: requireInReach, read, mayOpen, parsed };
  }

  private isReachedFromInside(path: string): boolean {
    const whole = resolve(path);
    return isWithin(this.root, whole) || ancestry(whole).some((each) => realPath(each) === this.root);
  }
}

/** It names the path as it was written, and says nothing of what is there. */
export function outOfReach(path: string): Problem {
  const isDirect = realPath(path) === resolve(path);
  return {
    code: 'unreadable',
    message: `${quote(path)} ${isDirect ? 'is' : 'leads'} outside the project`,
    hint: `if it is yours, add --allow with ${isDirect ? 'its folder' : 'the folder that it leads to'}`,
  };
}

function withheld(path: string): Problem {
  const { message, code } = outOfReach(path);
  const hint = 'to see it, name the real file on the command line';
  return { code, message: `${message}, so what is wrong with it is not shown`, hint };
}

/** A home folder may be a repository of settings, which makes no project of all that is in it. */
function rootOf(folder: string): string {
  const checkout = ancestry(folder).find((each) => existsSync(join(each, '.git')));
  return realPath(checkout === undefined || isWithin(checkout, homedir()) ? folder : checkout);
}

function isHardLinkTo(path: string, files: Iterable<string>): boolean {
  const identity = (file: string): string | undefined => {
    const stats = kindOf(file) === 'file' ? statSync(file, { bigint: true }) : undefined;
    return stats && stats.nlink > 1 ? `${stats.dev} ${stats.ino}` : undefined;
  };
  const own = identity(path);
  return own !== undefined && [...files].some((file) => identity(file) === own);
}
