import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { run } from '../../src/cli/program.js';
import { shellWords } from '../../src/cli/shell-words.js';

/** Runs gpuperf in this process. */
export function gpuperf(
  line: string | string[],
  { stdin = '' as string | Uint8Array, env = {}, isTTY = false, columns = 80 } = {},
) {
  const output = { stdout: '', stderr: '' };
  const status = run(typeof line === 'string' ? shellWords(line) : line, {
    stdout: { write: (text) => (output.stdout += text), isTTY, columns },
    stderr: { write: (text) => (output.stderr += text), isTTY, columns },
    stdin: () => Buffer.from(stdin),
    env: { GPUPERF_DEBUG: '1', ...env },
  });
  return { status, ...output, prose: output.stdout.replace(/\s+/g, ' ') };
}

/** The results of a command that must succeed, from its JSON. */
export function results(line: string, options = {}): any[] {
  const { status, stdout, stderr } = gpuperf(`${line} --json`, options);
  expect(status, stderr).toBe(0);
  return JSON.parse(stdout).results;
}

/** The error output of a command that must be refused. */
export function refusal(line: string | string[], options = {}): string {
  const { status, stdout, stderr } = gpuperf(line, options);
  expect({ status, stdout }).toEqual({ status: 2, stdout: '' });
  return stderr;
}

/** Makes a folder with these files the working folder, until the test ends. */
export function inFolder(files: Record<string, string | Uint8Array>): string {
  const [before, folder] = [process.cwd(), mkdtempSync(join(tmpdir(), 'gpuperf-'))];
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  process.chdir(folder);
  onTestFinished(() => {
    process.chdir(before);
    rmSync(folder, { recursive: true });
  });
  return folder;
}
