import { fileStem } from '../base/file-name.js';
import { quote } from '../base/format.js';
import type { Kernel } from '../kernel/kernel.js';
import { maxBy } from '../base/arithmetic.js';
import { volume } from '../schema/dims.js';
import { fail, locating } from '../base/errors.js';
import { defined, isRecord, unique } from '../base/records.js';
import { amdAssembly } from './amd-assembly.js';
import { binary } from './binary/binary.js';
import { countOf, dimsOf } from './fields.js';
import type { ImportContext, Importer, Source } from './importer.js';
import { ptxModule } from './ptx.js';

const LARGEST_METADATA = 1024 * 1024;

/** The files of an entry that hold the compiled kernel. The first of them that exists is read. */
const COMPILED: readonly [extension: string, importer: Importer][] = [
  ['cubin', binary],
  ['amdgcn', amdAssembly],
  ['hsaco', binary],
  ['ptx', ptxModule],
];

/** The metadata of one entry in Triton's cache. The compiled kernel lies beside it, under the same name. */
export const tritonEntry: Importer = {
  format: 'Triton cache entry',
  whenEmpty: 'give the folder that TRITON_CACHE_DIR names, or ~/.triton/cache',
  recognises: (source) =>
    source.bytes.length < LARGEST_METADATA &&
    /^\s*\{/.test(source.text()) &&
    /"num_warps"\s*:/.test(source.text()) &&
    /"(?:shared|target)"\s*:/.test(source.text()) &&
    !/"(?:kernels|params)"\s*:/.test(source.text()),
  read: (source, context) => {
    const metadata = parseMetadata(source);
    const stem = fileStem(source.file);
    const beside = (extension: string): Source | undefined =>
      context.sibling?.(source, `${stem}.${extension}`);
    const name = typeof metadata.name === 'string' && metadata.name ? metadata.name : stem;
    const compiled = compiledKernel(name, beside, context);
    const launch = launchOf(metadata);
    if (compiled?.registers === undefined) {
      const extension = launch.arch?.startsWith('gfx') ? 'hsaco' : 'cubin';
      context.warn(
        `there is no ${quote(`${stem}.${extension}`)} beside this file, so the registers are unknown`,
        {
          file: source.file,
        },
      );
    }
    const module = beside('ptx');
    const inPtx = module && locating({ file: module.file }, () => ptxModule.read(module, context).at(0));
    return [
      {
        ...launch,
        ...defined(compiled ?? {}),
        name,
        variant: variantOf(metadata, beside('ttir')?.text() ?? '') || undefined,
        source: inPtx?.source,
        origin: { location: { file: source.file }, ptx: module && { file: module.file, read: module.text } },
      },
    ];
  },
};

/** The metadata of the entry that `source` is another part of, if it is one. */
export function tritonMetadataFor(source: Source, { sibling }: ImportContext): Source | undefined {
  if (!/\.(?:cubin|ptx|amdgcn|hsaco)$|__grp__[^/\\]*\.json$/.test(source.file)) return undefined;
  const metadata = sibling?.(source, `${fileStem(source.file).replace(/^__grp__/, '')}.json`);
  return metadata && tritonEntry.recognises(metadata) ? metadata : undefined;
}

function parseMetadata(source: Source): Record<string, unknown> {
  try {
    return JSON.parse(source.text()) as Record<string, unknown>;
  } catch {
    return fail(
      'corrupt',
      'this Triton metadata is truncated or corrupt',
      'delete its folder and run the kernel again',
    );
  }
}

function compiledKernel(
  name: string,
  beside: (extension: string) => Source | undefined,
  { warn }: ImportContext,
): Kernel | undefined {
  for (const [extension, importer] of COMPILED) {
    const file = beside(extension);
    if (!file) continue;
    const kernels = locating({ file: file.file }, () => importer.read(file, { warn }));
    return kernels.find((kernel) => kernel.name === name) ?? kernels.at(0);
  }
  return undefined;
}

function launchOf(metadata: Record<string, unknown>): Partial<Kernel> {
  const { target } = metadata;
  const fields: Record<string, unknown> = isRecord(target)
    ? target
    : { arch: Array.isArray(target) ? target[1] : target };
  const amdArch = typeof fields.arch === 'string' ? /^gfx[\da-f]+/.exec(fields.arch)?.[0] : undefined;
  const warpSize = countOf(fields.warp_size ?? metadata.warp_size) ?? (amdArch ? 64 : 32);
  const cluster = [dimsOf(metadata.cluster_dims), dimsOf([metadata.num_ctas])].find(
    (dims) => dims && volume(dims) > 1,
  );
  return {
    arch: countOf(fields.arch) ? `sm_${fields.arch}` : amdArch,
    block: dimsOf([(countOf(metadata.num_warps) ?? 0) * warpSize]),
    cluster,
    dynamicSmem: countOf(metadata.shared),
    tmemColumns: countOf(metadata.tmem_size) || undefined,
  };
}

/** The metadata lacks the constexpr arguments, so block sizes and types come from the IR, where it was kept. */
function variantOf(metadata: Record<string, unknown>, ir: string): string {
  const signature = /tt\.func .*/.exec(ir)?.[0] ?? '';
  const parts = {
    warps: countOf(metadata.num_warps),
    stages: countOf(metadata.num_stages),
    ctas: countOf(metadata.num_ctas),
    tile: tileOf(ir),
    types: unique(Array.from(signature.matchAll(/ptr<(\w+)/g), ([, type]) => type)).join('+'),
  };
  return Object.entries(parts)
    .flatMap(([key, value]) => (value && !(key === 'ctas' && value === 1) ? `${key}=${value}` : []))
    .join(',');
}

/** MxNxK of the first matrix product, or else the shape of the largest tensor. */
function tileOf(ir: string): string | undefined {
  const product = /tt\.dot .{0,999}?: tensor<(\d+)x(\d+)x\w+> \* tensor<\d+x(\d+)x/.exec(ir);
  if (product) return `${product[1]}x${product[3]}x${product[2]}`;
  const shapes = unique(Array.from(ir.matchAll(/tensor<(\d+(?:x\d+)*)x/g), ([, shape]) => shape));
  const elements = (shape: string): number => shape.split('x').reduce((count, n) => count * Number(n), 1);
  return shapes.length > 0 ? maxBy(shapes, elements) : undefined;
}
