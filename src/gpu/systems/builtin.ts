/** The built-in systems, and the one that a GPU is taken to sit in. */
import { fail } from '../../base/errors.js';
import { formatList } from '../../base/format.js';
import { defined, unique } from '../../base/records.js';
import { fold } from '../../base/suggest.js';
import { builtinGpus, builtinSystemSpecs } from '../builtin.js';
import { valueAt } from '../extend.js';
import type { Gpu } from '../gpu.js';
import { GPU_LINKS, type GpuLink, type Hardware, type System } from './system.js';
import type { SystemSpec } from './system-schema.js';

/** The systems whose figures stand in for a GPU that none is listed for. */
const STAND_INS: Readonly<Record<GpuLink, string>> = {
  nvlink: 'hgx-h100',
  fabric: 'mi300x-platform',
  pcie: 'pcie-rtx-pro-6000',
};

export function builtinSystems(): System[] {
  return builtinSystemSpecs().map(resolved);
}

export function builtinSystem(name: string): System | undefined {
  const wanted = fold(name.replace(/nvidia|amd/i, ''));
  const spec = builtinSystemSpecs().find(({ id = '', name = '', aliases = [] }) =>
    [id, name, ...aliases].some((known) => fold(known) === wanted),
  );
  return spec && resolved(spec);
}

function resolved(spec: SystemSpec): System {
  const base = spec.extends === undefined ? undefined : builtinSystem(spec.extends);
  return extendSystem(base, spec, builtinGpus().find(({ id }) => id === spec.gpu) ?? base?.gpu);
}

/** A spec joined with the system that it extends. With another GPU, the base's figures are no longer fitted ones. */
export function extendSystem(base: System | undefined, spec: SystemSpec, gpu: Gpu | undefined): System {
  if (!gpu)
    fail('missing', 'the system names no GPU', 'add "gpu: h100", or "extends" with a built-in system');
  const link = spec.domain?.link ?? base?.domain.link ?? 'pcie';
  const isSame = base?.gpu.id === gpu.id && base.domain.link === link;
  const gpus = spec.gpus ?? base?.gpus ?? 1;
  const domain = {
    ...base?.domain,
    bandwidth: isSame ? base.domain.bandwidth : gpu.links?.[link],
    fittedUpTo: isSame && !spec.domain?.bandwidth ? base.domain.fittedUpTo : undefined,
    ...spec.domain,
  };
  if (!domain.bandwidth) noLink(gpu, link);
  return defined({
    id: spec.id,
    name: spec.name ?? spec.id,
    aliases: spec.aliases ?? [],
    gpu,
    gpus,
    domain: defined({ ...domain, gpus: Math.min(domain.gpus ?? gpus, gpus) }),
    network: { ...base?.network, ...spec.network },
    hostMemory: spec.hostMemory ?? (base?.hostMemory && (base.hostMemory * gpus) / base.gpus),
    unconfirmed: unique([
      ...(base?.unconfirmed.filter((path) => valueAt(spec, path) === undefined) ?? []),
      ...(spec.unconfirmed ?? []),
    ]),
    sources: unique([...(spec.sources ?? []), ...(base?.sources ?? [])]),
  }) as System;
}

/** The system that a job on `gpus` GPUs runs on: the one that was named, unless another link is asked for. */
export function systemFor({ gpu, system }: Hardware, gpus: number, link?: GpuLink): System {
  return system && (link ?? system.domain.link) === system.domain.link
    ? system
    : usualSystem(gpu, gpus, link);
}

/** A card that no board is listed for has NVLink or AMD's fabric only between two, and PCIe among more. */
export function usualSystem(gpu: Gpu, gpus: number, asked?: GpuLink): System {
  const specs = builtinSystemSpecs();
  const twin = builtinGpus().includes(gpu) ? gpu : closestBuiltin(gpu);
  const listed = specs.find(({ usualFor }) => usualFor?.includes(twin?.id ?? ''));
  const isBridged = !listed && twin?.arch !== undefined;
  const links = GPU_LINKS.filter((link) => gpu.links?.[link]);
  const link = asked ?? links.find((each) => !(each !== 'pcie' && isBridged && gpus > 2)) ?? links[0];
  if (!links.includes(link)) noLink(gpu, asked);

  const usual = listed && resolved(listed);
  if (usual?.domain.link === link && usual.gpu === gpu) return usual;
  const base = usual?.domain.link === link ? usual : builtinSystem(STAND_INS[link]);
  const isPair = link !== 'pcie' && isBridged;
  const kind = isPair ? 'bridged pair' : link === 'pcie' ? 'PCIe server' : 'node';
  const id = `${gpu.id}-${kind.toLowerCase().replace(' ', '-')}`;
  const spec = { id, name: `${gpu.name} ${kind}`, unconfirmed: ['network.bandwidth'] };
  const pair = isPair && { gpus: 2, network: builtinSystem(STAND_INS.pcie)?.network };
  return extendSystem(base, { ...spec, ...pair }, gpu);
}

/** The built-in GPU that a user's own spec is most like, which is as a rule the one that it extends. */
function closestBuiltin(gpu: Gpu): Gpu | undefined {
  const linksOf = ({ links = {} }: Gpu): string => Object.keys(links).sort().join();
  const alike = builtinGpus().filter((each) => each.arch === gpu.arch && linksOf(each) === linksOf(gpu));
  const likeness = ({ links, smCount, tdp }: Gpu): number =>
    Number(links?.nvlink === gpu.links?.nvlink) + Number(smCount === gpu.smCount) + Number(tdp === gpu.tdp);
  return alike.toSorted((a, b) => likeness(b) - likeness(a))[0];
}

function noLink({ name, links = {} }: Gpu, link?: GpuLink): never {
  const known = GPU_LINKS.filter((each) => links[each]);
  const hint = known.length > 0 ? `it has ${formatList(known)}` : 'add "links" to its spec';
  return fail('unsupported', `${name} has no ${link ? `${link} ` : ''}link to another GPU`, hint);
}
