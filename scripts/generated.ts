/** The files that are made from the source: JSON Schemas, and the command output in the manual. */
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { baselineSchema } from '../src/check/baseline.js';
import { configSchema } from '../src/check/config.js';
import { run } from '../src/cli/program.js';
import { shellWords } from '../src/cli/shell-words.js';
import { specSchema } from '../src/gpu/spec-schema.js';
import { systemSchema } from '../src/gpu/systems/system-schema.js';
import { descriptorSchema } from '../src/kernel/descriptor.js';

const SCHEMAS = {
  descriptor: descriptorSchema,
  spec: specSchema,
  system: systemSchema,
  config: configSchema,
  baseline: baselineSchema,
};

export const SCHEMA_FILES = Object.keys(SCHEMAS).map((name) => `schemas/${name}.json`);

export function schemaText(file: string): string {
  const name = file.slice('schemas/'.length, -'.json'.length) as keyof typeof SCHEMAS;
  const schema = z.toJSONSchema(SCHEMAS[name](), { io: 'input', target: 'draft-7' });
  return `${JSON.stringify({ $schema: schema.$schema, title: `gpuperf ${name}`, ...schema }, null, 2)}\n`;
}

export function manualPages(): string[] {
  return [
    'README.md',
    ...readdirSync('docs')
      .filter((name) => name.endsWith('.md'))
      .map((name) => `docs/${name}`),
  ];
}

/**
 * A page with today's output under each `$ gpuperf` line of its console blocks. Output that ends in `...` is
 * cut to the length that it has. The commands run in order, on a copy of the examples. One that is refused
 * must already show an error.
 */
export function pageText(page: string): string {
  const text = readFileSync(page, 'utf8');
  if (!text.includes('```console')) return text;
  return inCopyOfExamples(() =>
    text.replace(/(?<=^```console\n)[^]*?(?=^```$)/gm, (block) =>
      block
        .split(/^(?=\$ )/m)
        .map(rerun)
        .join(''),
    ),
  );
}

function rerun(session: string): string {
  const [, command, shown] = /^(\$ (?:.*\\\n)*.*)\n([^]*)$/.exec(session) ?? [];
  if (!command) throw new Error(`a console block must start with "$ ":\n${session}`);
  const { status, output } = outputOf(command.slice(2).replaceAll('\\\n', ' '));
  if (status === 2 && !shown.startsWith('error:')) throw new Error(`${command}${output}`);
  const [lines, before] = [output, shown].map((each) => each.trimEnd().split('\n'));
  const kept = before.at(-1) === '...' ? [...firstLines(lines, before.length - 1), '...'] : lines;
  return `${command}\n${output === '' ? '' : `${kept.join('\n')}\n`}${session.endsWith('\n\n') ? '\n' : ''}`;
}

/** That many lines, and the rest of a finding that they would cut. */
function firstLines(lines: string[], count: number): string[] {
  const opening = lines.slice(0, count).findLast((line) => !line.startsWith(' ')) ?? '';
  let end = count;
  if (/^(?:error|warning|note):/.test(opening)) while (lines[end]?.startsWith(' ')) end++;
  return lines.slice(0, end);
}

/** Runs `gpuperf ...`, `cd FOLDER` or `cat FILE`, and returns both streams as a terminal would show them. */
export function outputOf(line: string): { status: number; output: string } {
  const [program, ...args] = shellWords(line.replace(/\s+# .*$/, ''));
  let output = '';
  if (program === 'cd') process.chdir(args[0]);
  else if (program === 'cat') output = readFileSync(args[0], 'utf8');
  else if (program !== 'gpuperf') throw new Error(`cannot run "${line}": put it in an sh block`);
  const stream = { write: (text: string) => (output += text) };
  const io = { stdout: stream, stderr: stream, stdin: () => new Uint8Array(), env: { GPUPERF_DEBUG: '1' } };
  const status = program === 'gpuperf' ? run(args, io) : 0;
  return { status, output };
}

export function inCopyOfExamples<T>(action: () => T): T {
  const [root, folder] = [process.cwd(), mkdtempSync(join(tmpdir(), 'gpuperf-manual-'))];
  try {
    cpSync('examples', join(folder, 'examples'), { recursive: true });
    process.chdir(folder);
    return action();
  } finally {
    process.chdir(root);
    rmSync(folder, { recursive: true });
  }
}
