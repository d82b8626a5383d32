import { delimiter } from 'node:path';
import type { Gpu } from '../gpu/gpu.js';
import type { Location, Problem } from '../base/errors.js';
import { printable } from '../base/text.js';
import { WarningSummary } from '../base/warnings.js';
import { Project } from '../io/project.js';
import { colours } from '../platform/libraries.cjs';
import { jsonLines } from '../report/json.js';
import { inertInCiLogs, withPrintableText } from '../report/printable.js';
import { problemLines, warningLine } from '../report/terminal/problems.js';
import { fittedTo, PROSE_WIDTH } from '../report/terminal/text.js';
import { PLAIN, type Style, type View } from '../report/terminal/view.js';
import type { Io, Stream } from './io.js';
import { ProgressBar } from './progress.js';

export interface OutputFlags {
  json?: boolean;
  details?: boolean;
}

const CHUNK = 1 << 16;
/** Nothing can be laid out in fewer columns. */
const NARROWEST = 24;

/** What a command writes to: results go to standard output, and all else to standard error. */
export class Terminal {
  /** 1 after a failed check. */
  status = 0;
  /** What the command may read and write. */
  project!: Project;
  private readonly bar: ProgressBar;
  private readonly warned = new Set<string>();

  constructor(readonly io: Io) {
    this.bar = new ProgressBar(io.env.TERM === 'dumb' ? { write: io.stderr.write } : io.stderr);
  }

  /** Opens the project, with the folders of `--allow` and of the environment. */
  allow(paths: readonly string[] = []): void {
    this.project = new Project(
      [...paths, ...(this.io.env.GPUPERF_ALLOW?.split(delimiter) ?? [])].filter(Boolean),
    );
  }

  readonly progress = (task: string, done: number, total: number): void => this.bar.show(task, done, total);

  /** Progress as a line that stays, since another program is about to write below it. */
  readonly announce = (message: string): void => {
    if (this.io.stderr.isTTY)
      this.bar.erased(() => this.writeText(this.io.stderr, () => [`${printable(message)}…`]));
  };

  readonly warnings = new WarningSummary((message, location) => {
    const line = warningLine(message, location, this.styleFor(this.io.stderr));
    this.bar.erased(() => this.writeText(this.io.stderr, () => [line]));
  });

  readonly warn = (message: string, location?: Location): void => {
    const line = warningLine(message, location, PLAIN);
    if (!this.warned.has(line)) this.warnings.warn(message, location);
    this.warned.add(line);
  };

  refuse(problems: readonly Problem[]): void {
    this.bar.clear();
    this.writeText(this.io.stderr, () => problemLines(problems, this.styleFor(this.io.stderr)));
  }

  /** Prints a report as JSON, or through `render`, which never sees a control character. */
  report<R extends object>(
    report: R,
    flags: OutputFlags,
    render: (report: R, view: View) => string[],
    gpus: readonly Gpu[] = [],
  ): void {
    if (flags.json) return this.print(jsonLines(report));
    const { stdout } = this.io;
    const view: View = {
      style: this.styleFor(stdout),
      width: columnsOf(stdout),
      gpuOf: (id) => gpus.find((gpu) => gpu.id === id),
      details: flags.details,
    };
    this.bar.clear();
    this.writeText(stdout, () => render(withPrintableText(report), view));
  }

  print(lines: Iterable<string>): void {
    this.bar.clear();
    this.write(this.io.stdout, lines);
  }

  /** For people: it fits the terminal, and no CI runner obeys it. */
  writeText(stream: Stream, render: () => string[]): void {
    this.write(stream, fittedTo(columnsOf(stream), render).map(inertInCiLogs));
  }

  private write(stream: Stream, lines: Iterable<string>): void {
    let chunk = '';
    for (const line of lines) {
      chunk += `${line}\n`;
      if (chunk.length < CHUNK) continue;
      stream.write(chunk);
      chunk = '';
    }
    if (chunk) stream.write(chunk);
  }

  private styleFor({ isTTY }: Stream): Style {
    const { NO_COLOR, FORCE_COLOR, TERM } = this.io.env;
    const wanted = FORCE_COLOR ? !/^(0|false)$/.test(FORCE_COLOR) : isTTY && TERM !== 'dumb';
    return wanted && !NO_COLOR ? colours().createColors(true) : PLAIN;
  }
}

export function columnsOf({ isTTY, columns }: Stream): number {
  return Math.max(NARROWEST, (isTTY && columns) || PROSE_WIDTH);
}
