import { cliTable } from '../../platform/libraries.cjs';
import type { GpuResult, Roof } from '../../analysis/gpus.js';
import { DTYPES } from '../../base/dtype.js';
import { calibrationEvidence, EVIDENCE, type Evidence, gemmEvidence } from '../../gpu/evidence.js';
import { type Gpu, LINK_NAMES, isUnconfirmed } from '../../gpu/gpu.js';
import {
  formatBandwidth,
  formatCount,
  formatFlopRate,
  formatList,
  formatNumber,
  formatSize,
} from '../../base/format.js';
import { groupBy } from '../../base/records.js';
import { peakName } from '../../model/peak.js';
import { LINKS } from './bandwidth.js';
import { type Column, table } from './table.js';
import { paragraphs, widthOf, wrap } from './text.js';
import type { View } from './view.js';

const DOUBT = '? marks a figure without a dependable source.';

const MARKS = { measured: 'yes', fitted: 'fit', defaults: undefined };
const KERNEL_EVIDENCE = { measured: 'measured', fitted: 'partly fitted', defaults: 'defaults' };

/** A figure of a spec: its label, its path, and its text. */
type Figure = [label: string, path: string, text: (gpu: Gpu) => string | number | undefined];

const FIGURES: Figure[] = [
  ['Architecture', 'arch', ({ arch, family }) => arch && `${arch}${family ? ` (${family})` : ''}`],
  ['SMs', 'smCount', ({ smCount }) => smCount],
  ['Clock', 'clock', ({ clock }) => clock && `${formatNumber(clock / 1e6)} MHz`],
  [
    'Clock under load',
    'sustainedClock',
    ({ sustainedClock: clock }) => clock && `${formatNumber(clock / 1e6)} MHz`,
  ],
  [
    'Memory',
    'memory.size',
    ({ memory }) => memory?.size && `${formatSize(memory.size)} ${memory.type ?? ''}`,
  ],
  ['Bandwidth', 'memory.bandwidth', ({ memory }) => memory && formatBandwidth(memory.bandwidth)],
  ['L2', 'memory.l2', ({ memory }) => memory?.l2 && formatSize(memory.l2)],
  ['TDP', 'tdp', ({ tdp }) => tdp && `${tdp} W`],
  ...LINK_NAMES.map((link): Figure => [
    `${LINKS[link]}, one way`,
    `links.${link}`,
    ({ links }) => links?.[link] && formatBandwidth(links[link]),
  ]),
  ['Warps per SM', 'sm.maxWarps', ({ sm }) => sm && `${sm.maxWarps} of ${sm.warpSize} lanes`],
  ['Blocks per SM', 'sm.maxBlocks', ({ sm }) => sm?.maxBlocks],
  ['Registers per SM', 'sm.registers.perSm', ({ sm }) => sm && formatCount(sm.registers.perSm)],
  ['Smem per SM', 'sm.shared.perSm', ({ sm }) => sm && formatSize(sm.shared.perSm)],
  [
    'Smem per block',
    'sm.shared.perBlockOptIn',
    ({ sm }) => sm && formatSize(sm.shared.perBlockOptIn ?? sm.shared.perBlock),
  ],
  [
    'Tensor memory',
    'sm.tensorMemory.columns',
    ({ sm }) => sm?.tensorMemory && `${sm.tensorMemory.columns} columns`,
  ],
  ['Bank rule', 'banks', ({ banks }) => banks?.basis],
  ['Kernel times', 'calibration', (gpu) => gpu.memory && KERNEL_EVIDENCE[calibrationEvidence(gpu)]],
  ['GEMM times', 'gemm', (gpu) => gpu.smCount && gemmEvidenceText(gpu)],
];

function gemmEvidenceText(gpu: Gpu): string {
  const types = DTYPES.filter((dtype) => gemmEvidence(gpu, dtype) !== 'defaults');
  const groups = [...groupBy(types, (dtype) => gemmEvidence(gpu, dtype))];
  const texts = groups.map(
    ([evidence, own]) => `${evidence} (${own.length > 4 ? `${own.length} types` : own.join(', ')})`,
  );
  return texts.join(', ') || 'defaults';
}

/** The best that any of its estimates rests on. */
function bestEvidence(gpu: Gpu): Evidence {
  const all = [calibrationEvidence(gpu), ...DTYPES.map((dtype) => gemmEvidence(gpu, dtype))];
  return EVIDENCE.find((evidence) => all.includes(evidence)) ?? 'defaults';
}

/** One line for each GPU. */
export function gpuList(results: readonly GpuResult[], architectures: string[], view: View): string[] {
  const roof = ({ roofs }: GpuResult, ...types: string[]): Roof | undefined =>
    roofs.findLast(
      ({ dtype, sparse, accumulate, unit }) =>
        types.includes(dtype) && !sparse && accumulate !== 'fp16' && (dtype !== 'fp32' || unit === 'vector'),
    );
  const tera = (found?: Roof): string | undefined =>
    found && `${formatNumber(found.flopsPerSecond / 1e12)}${found.unconfirmed ? '?' : ''}`;
  const best = (result: GpuResult): Roof | undefined => roof(result, 'fp16', 'bf16');
  const fastest = (result: GpuResult): Roof | undefined =>
    [best(result), roof(result, 'fp32')]
      .filter((each) => each !== undefined)
      .sort((a, b) => b.flopsPerSecond - a.flopsPerSecond)[0];
  const columns: Column<GpuResult>[] = [
    { title: 'GPU', kind: 'text', cell: ({ gpu }) => gpu },
    { title: 'Arch', kind: 'text', cell: ({ spec }) => spec.arch },
    { title: 'SMs', cell: ({ spec }) => spec.smCount?.toString() },
    {
      title: 'GiB',
      cell: ({ spec }) => spec.memory?.size !== undefined && formatNumber(spec.memory.size / 2 ** 30),
    },
    { title: 'GB/s', cell: ({ spec }) => spec.memory && formatNumber(spec.memory.bandwidth / 1e9) },
    { title: 'fp32', cell: (result) => tera(roof(result, 'fp32')) },
    { title: '16-bit', cell: (result) => tera(best(result)) },
    { title: 'Ridge', cell: (result) => optional(fastest(result)?.ridge, 1) },
    { title: 'GF/W', cell: (result) => optional(fastest(result)?.flopsPerWatt, 1e9) },
    { title: 'Cal', kind: 'text', cell: ({ spec }) => MARKS[bestEvidence(spec)] },
  ];
  return paragraphs(
    table(columns, results, view),
    wrap(
      `Peaks are dense, in TFLOP/s. The ridge (FLOP/B) and the GFLOP/s per watt are those of the higher one. ${DOUBT} Cal: time estimates are calibrated on measurements (yes), fitted to published timings (fit), or rest on defaults.`,
    ),
    wrap(`Architectures: ${formatList(architectures)}.`, '', '  '),
    wrap('Name one GPU to see its spec, or several to compare them.'),
  );
}

function optional(value: number | undefined, unit: number): string | undefined {
  return value === undefined ? undefined : formatNumber(value / unit);
}

/** The specs side by side, then their peaks. */
export function gpuComparison(results: readonly GpuResult[], view: View): string[] {
  const specs = results.map(({ spec }) => spec);
  const figures = FIGURES.filter(([, , text]) => specs.some(text)).map(([label, path, text]) => [
    label,
    ...specs.map((gpu) => `${text(gpu) ?? '-'}${isUnconfirmed(gpu, path) ? '?' : ''}`),
  ]);
  const [only] = specs.length === 1 ? specs : [];
  return paragraphs(
    wrappedTable(['', ...specs.map(({ name }) => name)], figures, view),
    peakTable(results, view),
    specs.some(({ unconfirmed }) => unconfirmed.length > 0) && wrap(DOUBT),
    only && wrap(`Names: ${[only.id, ...only.aliases].join(', ')}`, '', '  '),
    only?.sources.length && ['Sources:', ...only.sources.flatMap((source) => wrap(source, '  - '))],
  );
}

function peakTable(results: readonly GpuResult[], view: View): string[] {
  const dense = results.flatMap((result) =>
    result.roofs.filter(({ sparse }) => !sparse).map((roof) => ({ result, roof })),
  );
  const groups = groupBy(
    dense,
    ({ roof }) =>
      peakName({ ...roof, accumulate: undefined }) + (roof.accumulate === 'fp16' ? ', fp16 acc.' : ''),
  );
  const rows = [...groups].flatMap(([name, group]) =>
    group.map((row, i) => ({ ...row, name: i === 0 ? name : '' })),
  );
  const sparse = ({ result, roof }: (typeof rows)[number]): string | undefined => {
    const twin = result.roofs.find(
      (other) => other.sparse && peakName({ ...other, sparse: false }) === peakName(roof),
    );
    return twin && `${formatNumber(twin.flopsPerSecond / roof.flopsPerSecond)}x`;
  };
  return table<(typeof rows)[number]>(
    [
      { title: 'Peak', kind: 'text', cell: ({ name }) => name },
      { title: 'GPU', kind: 'text', cell: ({ result }) => results.length > 1 && result.gpu },
      {
        title: 'Dense',
        cell: ({ roof }) =>
          `${formatFlopRate(roof.flopsPerSecond).replace(/^(.*)FLOP/, roof.dtype.startsWith('int') ? '$1OP' : '$&')}${roof.unconfirmed ? '?' : ''}`,
      },
      { title: '2:4', cell: sparse },
      { title: 'Ridge', cell: ({ roof }) => optional(roof.ridge, 1) },
      { title: 'GFLOP/s/W', cell: ({ roof }) => optional(roof.flopsPerWatt, 1e9) },
    ],
    rows,
    view,
  );
}

/** A table whose cells wrap, for as many GPUs as the user names. */
function wrappedTable(head: string[], rows: string[][], { style, width }: View): string[] {
  const Table = cliTable();
  const natural = head.map((_, i) => 2 + Math.max(...[head, ...rows].map((row) => widthOf(row[i]))));
  const fair = Math.max(14, Math.floor((width - natural[0]) / (head.length - 1)));
  const borders = [
    'top',
    'bottom',
    'left',
    'right',
    'mid',
    'middle',
    'top-mid',
    'top-left',
    'top-right',
    'bottom-mid',
    'bottom-left',
    'bottom-right',
    'left-mid',
    'mid-mid',
    'right-mid',
  ];
  const grid = new Table({
    head: head.map((title) => style.bold(title)),
    chars: Object.fromEntries(borders.map((border) => [border, ''])),
    style: { head: [], border: [], 'padding-left': 2, 'padding-right': 0 },
    colWidths: natural.map((columns, i) => (i === 0 ? columns : Math.min(columns, fair))),
    wordWrap: true,
  });
  grid.push(...rows);
  return grid
    .toString()
    .split('\n')
    .map((line) => line.trimEnd());
}
