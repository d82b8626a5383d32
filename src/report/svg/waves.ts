import type { Result } from '../../analysis/result.js';
import { formatCount, formatNumber, formatShare, plural } from '../../language/format.js';
import { wavesView } from '../terminal/waves.js';
import type { Content } from './markup.js';
import { curveKey, curveStyle, marker } from './marks.js';
import type { Picture } from './picture.js';
import { Plot } from './plot.js';

/** The waves that are drawn before the kernel's last one. */
const WAVES_BEFORE = 2;

/** Time against the size of the grid, around the kernel's own: one staircase per slot, and one per SM. */
export function wavesPicture(result: Result, width: number): Picture | undefined {
  const { waves } = result;
  if (!waves) return undefined;
  const { blocks, perSm, slots = perSm.slots, count = perSm.count } = waves;
  const first = Math.max(0, count - 1 - WAVES_BEFORE);
  const edges = Array.from({ length: WAVES_BEFORE + 3 }, (_, i) => first + i).filter((i) => i <= count + 1);
  const [from, to] = [first * slots, (count + 1) * slots];
  const plot = new Plot(
    { width, height: 200 },
    {
      title: 'Blocks in the grid',
      domain: [from, to],
      ticks: edges.map((i) => i * slots),
      format: formatCount,
    },
    { title: 'Time, in full waves', domain: [first, count + 1.2], ticks: edges, format: formatCount },
  );

  const bySm = { ...perSm, name: 'if it saturates the SM', series: 1 };
  const bySlot = { ...perSm, ...waves, name: 'if it waits on latency', series: 0 };
  const steps =
    slots === perSm.slots ? [{ ...bySm, name: 'one block on each SM', series: 0 }] : [bySlot, bySm];
  const curves = steps.map((step): Content => {
    const start = Math.floor(from / step.slots);
    const ends = Array.from(
      { length: Math.ceil((to - from) / step.slots) + 1 },
      (_, i) => (start + i + 1) * step.slots,
    );
    const shown = ends.filter((end) => end - step.slots < to);
    return plot.stairs(
      from,
      shown.map((end) => [Math.min(end, to), end / slots]),
      curveStyle(step.series),
    );
  });
  const points = steps.map(({ fullAbove }) => plot.at(blocks, fullAbove / slots));
  const guide = plot.curve([[plot.x(blocks), plot.area.bottom], points[0]], 'guide muted');
  for (const point of points) plot.labels.avoidMarker(point);
  const marks = steps.map(({ series, efficiency }, i) => [
    marker(points[i], series, 'solid'),
    (i === 0 || efficiency !== steps[0].efficiency) &&
      plot.labels.near(
        points[i],
        `${i === 0 ? `${plural(blocks, 'block')}: ` : ''}${formatShare(efficiency)} efficient`,
        `s${series}`,
      ),
  ]);
  const keys = steps.map(({ slots, name, series }) =>
    curveKey(`A step every ${plural(slots, 'block')}, ${name}`, curveStyle(series)),
  );
  const label = `Time by the number of blocks; this grid is ${formatNumber(waves.exact ?? perSm.exact)} waves`;
  return {
    title: wavesView.answer(result) ?? 'waves',
    summary: wavesView.reason(result),
    charts: [plot.chart(label, [guide, curves, marks], keys)],
  };
}
