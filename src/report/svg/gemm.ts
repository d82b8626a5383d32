import type { GemmResult } from '../../analysis/gemm.js';
import { maxBy } from '../../language/arithmetic.js';
import { formatCount, formatSeconds } from '../../language/format.js';
import { LOSS_CAUSES } from '../../workloads/gemm/estimate.js';
import { LOSS_NAMES, MEANINGS, stepName } from '../terminal/gemm-sweep.js';
import { sentences } from '../terminal/text.js';
import { curveKey, curveStyle, marker, markerKey } from './marks.js';
import { FULL_WIDTH, type Picture } from './picture.js';
import { fromZero, Plot } from './plot.js';

/** Past this many steps of one cause, the smaller ones have only the marker of their cause. */
const MOST_LABELS = 12;
/** So many steps make a saw, which is drawn lightly. */
const CROWD = 40;

/** The estimated time over one dimension of a matrix product, with the cause of each step. */
export function gemmPicture({ sweep, gemm, time }: GemmResult): Picture | undefined {
  if (!sweep || !gemm || !time) return undefined;
  const { axis, points } = sweep;
  const name = axis.toUpperCase();
  const [first, last] = [points[0].value, points[points.length - 1].value];
  const margin = Math.max(1, (last - first) / 50);
  const longest = maxBy(points, ({ seconds }) => seconds).seconds;
  const plot = new Plot(
    { width: FULL_WIDTH, height: 320 },
    { title: name, domain: [first - margin, last + margin], whole: true, format: formatCount },
    {
      title: 'Estimated time',
      domain: fromZero(longest * 1.1),
      format: (seconds) => (seconds > 0 ? formatSeconds(seconds) : '0'),
    },
  );
  const steps = points
    .flatMap(({ value, seconds, step }) => (step ? [{ ...step, value, at: plot.at(value, seconds) }] : []))
    .sort((a, b) => Math.abs(Math.log(b.ratio)) - Math.abs(Math.log(a.ratio)));
  const groups = LOSS_CAUSES.map((cause, i) => ({
    cause,
    series: i + 1,
    steps: steps.filter((step) => step.cause === cause),
  })).filter((group) => group.steps.length > 0);
  const curveClasses = steps.length > CROWD ? 's0 faint' : curveStyle(0);
  const curve = plot.stairs(
    first - margin / 2,
    points.map(({ value, seconds }) => [value, seconds]),
    curveClasses,
  );
  const marks = groups.map(({ series, steps }) =>
    steps.map((step) => {
      plot.labels.avoidMarker(step.at);
      return marker(
        step.at,
        series,
        'solid',
        `${name} = ${step.value}: ${stepName(step)}`,
        steps.length > CROWD ? 9 : 60,
      );
    }),
  );
  const own = gemm[axis] >= first && gemm[axis] <= last && plot.at(gemm[axis], time.seconds);
  const ownMark = own && [
    plot.curve([[own[0], plot.area.bottom], own], 'guide'),
    plot.labels.near(
      [own[0], plot.area.bottom - 14],
      `${name} = ${gemm[axis]}: ${formatSeconds(time.seconds)}`,
      'strong',
    ),
  ];
  const labels = groups
    .toReversed()
    .map(({ series, steps }) =>
      steps
        .slice(0, steps.length > CROWD ? 1 : MOST_LABELS)
        .map((step) => plot.labels.near(step.at, `${step.value}: ${stepName(step)}`, `s${series}`)),
    );
  const keys = [
    curveKey('estimate', curveClasses),
    ...groups.map(({ cause, series }) => markerKey(LOSS_NAMES[cause], series, 'solid')),
  ];
  return {
    title: `${gemm.dtype} time over ${name}`,
    caption: sentences(
      steps.length === 0
        ? 'The time has no steps in this range.'
        : 'A marker shows the first size after a step.',
      ...groups.map(({ cause }) => MEANINGS[cause]),
      time.caveats && `Caveats: ${time.caveats.join(', ')}.`,
    ),
    charts: [
      plot.chart(
        `Estimated time for ${name} from ${first} to ${last}`,
        [curve, marks, ownMark, labels],
        keys,
      ),
    ],
  };
}
