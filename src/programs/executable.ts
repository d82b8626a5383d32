import { accessSync, constants } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { fail, locating } from '../base/errors.js';
import { quote } from '../base/format.js';
import { Bytes, startsWith } from '../importers/binary/bytes.js';
import { Elf, ELF_MAGIC } from '../importers/binary/elf.js';
import { kindOf, readFile } from '../io/files.js';
import type { Executable } from './build.js';
import type { Toolkit } from './toolkit.js';

/** The second is for source lines. It is named at once, to save a second build. */
const CMAKE_FLAGS = '-DCMAKE_CUDA_RUNTIME_LIBRARY=Shared -DCMAKE_CUDA_FLAGS=-lineinfo';
export const RELINK_HINT = `build it again with "nvcc -cudart shared -lineinfo", or configure CMake with ${CMAKE_FLAGS}`;

export function requireProgramFile(file: string): void {
  const kind = kindOf(file);
  if (kind === 'folder' ? kindOf(join(file, 'CMakeLists.txt')) : kind && basename(file) === 'CMakeLists.txt')
    fail(
      'usage',
      `${quote(file)} is a CMake project, not a program`,
      `configure it with ${CMAKE_FLAGS}, build it, and give the executable`,
    );
  // Reading says best why a path is no file.
  if (kind !== 'file') readFile(file);
}

/** A program that the user built, if the stand-in runtime can take the place of its CUDA. A script is not looked into. */
export function givenExecutable(file: string, { release }: Toolkit): Executable {
  const bytes = readFile(file);
  locating({ file }, () => {
    if (!startsWith(bytes, ELF_MAGIC) && !startsWith(bytes, '#!'))
      fail(
        'unrecognised',
        'this is not a program',
        'give a .cu or .py file, an executable or a recording; "gpuperf analyze" reads the rest',
      );
    try {
      accessSync(file, constants.X_OK);
    } catch {
      fail('unreadable', 'this file is not executable', 'run "chmod +x" on it');
    }
    if (startsWith(bytes, ELF_MAGIC)) checkLinking(new Elf(new Bytes(bytes, 'the program')), release);
  });
  return { path: resolve(file) };
}

function checkLinking(elf: Elf, release: string): void {
  const names = elf.section('.dynstr');
  const text = names ? new TextDecoder().decode(elf.contents(names).buffer) : '';
  const major = /\blibcudart\.so\.(\d+)/.exec(text)?.[1];
  if (major && Number(major) !== parseInt(release))
    fail(
      'unsupported',
      `the program is linked with CUDA ${major}, and nvcc is ${release}`,
      `put the nvcc of CUDA ${major} first on the PATH`,
    );
  if (!major && elf.section('.nvFatBinSegment') && !text.includes('__cudaRegisterFatBinary'))
    fail(
      'unsupported',
      "the program has CUDA's runtime linked in statically, so its calls cannot be recorded",
      RELINK_HINT,
    );
}
