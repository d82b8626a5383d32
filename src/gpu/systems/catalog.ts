import { dirname } from 'node:path';
import { collecting, fail, InputError, locating, type Problem } from '../../base/errors.js';
import { fileStem } from '../../base/file-name.js';
import { quote } from '../../base/format.js';
import { isRecord, unique } from '../../base/records.js';
import { closest, didYouMean } from '../../base/suggest.js';
import { resolvedPath } from '../../io/files.js';
import { Project } from '../../io/project.js';
import { readDocument } from '../../schema/document.js';
import { builtinSystemSpecs } from '../builtin.js';
import {
  builtinGpu,
  findGpus,
  type GpuSelectors,
  isSpecPath,
  namedGpu,
  namesIn,
  requireShortChain,
  selectGpus,
} from '../catalog.js';
import type { Gpu } from '../gpu.js';
import { builtinSystem, extendSystem, usualSystem } from './builtin.js';
import type { Hardware, System } from './system.js';
import { readSystemSpec } from './system-schema.js';

/** The fields that only a system has. */
const SYSTEM_FIELDS = ['gpu', 'gpus', 'domain', 'network'];

/** The GPUs and systems that selectors name, in their order. */
export function findHardware(selectors: GpuSelectors): Hardware[] {
  const project = new Project();
  return selectHardware(
    selectors,
    (name) => findSystem(name, project, []),
    (each) => findGpus(each, { project }),
  );
}

/** The same without files. */
export function builtinHardware(selectors: GpuSelectors): Hardware[] {
  return selectHardware(selectors, builtinSystem, (each) => selectGpus(each, namedGpu));
}

function selectHardware(
  selectors: GpuSelectors,
  systemNamed: (name: string) => System | undefined,
  gpusNamed: (selector: GpuSelectors) => Gpu[],
): Hardware[] {
  const hardwareNamed = (name: GpuSelectors): Hardware[] => {
    const system = typeof name === 'string' && (systemNamed(name) ?? refuseMisspelt(name));
    return system ? [{ gpu: system.gpu, system }] : gpusNamed(name).map((gpu) => ({ gpu }));
  };
  const problems: Problem[] = [];
  const found = [selectors]
    .flat()
    .flatMap((each): GpuSelectors[] => (typeof each === 'string' ? namesIn(each) : [each]))
    .flatMap((each) => collecting(problems, () => hardwareNamed(each)) ?? []);
  if (problems.length > 0) throw new InputError(problems);
  const byId = new Map<string, Hardware>();
  for (const each of found) {
    const { id } = each.system ?? each.gpu;
    if (byId.has(id) && JSON.stringify(byId.get(id)) !== JSON.stringify(each))
      fail('bad-value', `two of the GPUs have the id ${quote(id)}`, 'give your spec an "id" of its own');
    byId.set(id, each);
  }
  return [...byId.values()];
}

function refuseMisspelt(name: string): undefined {
  const guess =
    !isSpecPath(name) && !builtinGpu(name) && /nvl\d|^[hd]gx/i.test(name) && closest(name, systemIds());
  if (guess) fail('unknown-name', `unknown system ${quote(name)}`, `did you mean ${quote(guess)}?`);
}

function systemIds(): string[] {
  return unique(builtinSystemSpecs().flatMap(({ id }) => id ?? []));
}

/** Nothing where the name, or the file, is not a system's. `chain` has the files that extend it, the nearest first. */
function findSystem(name: string, project: Project, chain: string[]): System | undefined {
  if (!isSpecPath(name)) return builtinSystem(name);
  requireShortChain(chain.length);
  const file = resolvedPath(name, dirname(chain[0] ?? '.'));
  return project.spec(file, chain[0], (text) => [readSystem(text, file, project, chain)])[0];
}

function readSystem(text: string, file: string, project: Project, chain: string[]): System | undefined {
  const document = readDocument(text, file);
  const fields = document.value;
  if (!isRecord(fields)) return undefined;
  const at = <T>(key: string, action: () => T): T => locating(document.place([key]).location, action);
  const baseId = typeof fields.extends === 'string' ? fields.extends : undefined;
  const base = baseId ? at('extends', () => findSystem(baseId, project, [file, ...chain])) : undefined;
  if (!base && !SYSTEM_FIELDS.some((key) => key in fields)) return undefined;

  const spec = readSystemSpec(document);
  if (baseId && !base) {
    const hint = builtinGpu(baseId) ? `write "gpu: ${baseId}" in its place` : didYouMean(baseId, systemIds());
    at('extends', () => fail('unknown-name', `${quote(baseId)} is not a system`, hint));
  }
  return at('gpu', () => {
    const gpu = spec.gpu === undefined ? base?.gpu : findGpus(spec.gpu, { project, namedBy: file })[0];
    const usual = gpu && (base ?? usualSystem(gpu, spec.domain?.gpus ?? spec.gpus ?? 1, spec.domain?.link));
    return extendSystem(usual, { id: fileStem(file), ...spec }, gpu);
  });
}
