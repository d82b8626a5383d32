import { formatList } from '../base/format.js';
import type { Facts } from './facts.js';
import type { Draft } from './finding.js';

/** Names the spec's doubtful figures that went into these facts. */
export function unconfirmedFigures({ gpu, kernel, roofline, bandwidth }: Facts): Draft[] {
  const used = [
    kernel.tmemColumns && 'sm.tensorMemory',
    roofline && `peaks.${roofline.peak.unit}.${roofline.peak.dtype}`,
    roofline?.levels && 'clock',
    roofline?.achieved && 'tdp',
    (roofline ?? bandwidth) && 'memory.bandwidth',
    bandwidth?.pins && 'memory.busWidth',
    bandwidth?.pins && 'memory.dataRate',
    bandwidth && kernel.transferBytes && 'links',
  ];
  const doubtful = gpu.unconfirmed.filter((path) =>
    used.some((field) => field && (path.startsWith(field) || field.startsWith(`${path}.`))),
  );
  if (doubtful.length === 0) return [];
  return [
    {
      rule: 'unconfirmed-spec',
      severity: 'note',
      message: `${gpu.name}'s ${formatList(doubtful)} ${doubtful.length > 1 ? 'are' : 'is'} unconfirmed.`,
      fix: `If you know better, write a spec that extends ${gpu.id}.`,
    },
  ];
}
