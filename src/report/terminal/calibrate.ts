import { formatBandwidth, formatSeconds, formatShare } from '../../base/format.js';
import type { GemmCheck } from '../../calibration/library.js';
import { calibrationOf, l2Bandwidth } from '../../gpu/calibration.js';
import type { Gpu } from '../../gpu/gpu.js';
import { table } from './table.js';
import { boldLines, paragraphs, wrap } from './text.js';
import type { View } from './view.js';

export interface CalibrationResult {
  file: string;
  spec: Gpu;
  base: Gpu;
  known: boolean;
  gemmChecks: GemmCheck[];
}

type Figure = [label: string, text: (gpu: Gpu) => string];

const ofDram = (gpu: Gpu, share: number): string => formatBandwidth((gpu.memory?.bandwidth ?? NaN) * share);

const FIGURES: Figure[] = [
  ['Launch', (gpu) => formatSeconds(calibrationOf(gpu).launchOverhead)],
  ['DRAM read', (gpu) => ofDram(gpu, calibrationOf(gpu).dramReadShare)],
  ['DRAM copy', (gpu) => ofDram(gpu, calibrationOf(gpu).dramCopyShare)],
  ['DRAM latency', (gpu) => formatSeconds(calibrationOf(gpu).dramLatency)],
  [
    'L2 read',
    ({ smCount = NaN, clock = NaN, memory = { bandwidth: NaN }, calibration }) =>
      formatBandwidth(l2Bandwidth({ smCount, clock, memory, calibration }).read),
  ],
  ['L2 latency', (gpu) => formatSeconds(calibrationOf(gpu).l2Latency)],
];

export function calibrationReport(
  { file, spec, base, known, gemmChecks }: CalibrationResult,
  view: View,
): string[] {
  const errors = gemmChecks.map(({ dtype, medianError }) => `${dtype} ${formatShare(medianError)}`);
  return paragraphs(
    boldLines(`Wrote ${file}: ${spec.name}, calibrated`, view),
    table<Figure>(
      [
        { title: '', kind: 'text', cell: ([label]) => label },
        { title: 'Measured', cell: ([, text]) => text(spec) },
        { title: `Spec of ${base.id}`, cell: ([, text]) => known && text(base) },
      ],
      FIGURES,
      view,
    ),
    errors.length > 0 &&
      wrap(
        `Median error of the GEMM estimate, on shapes that were kept out of its fit: ${errors.join(', ')}.`,
      ),
    !known &&
      wrap(
        `gpuperf has no spec for this board. Its peaks are scaled from ${base.name}: check the fields under "unconfirmed".`,
      ),
    wrap(`Use it with --gpu ${file}.`),
  );
}
