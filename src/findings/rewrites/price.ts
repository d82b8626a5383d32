/**
 * The time of a kernel that does not exist yet. The schedule needs code, so a rewrite is priced by the time that each
 * resource would then take.
 */
import { roundUp, sum } from '../../base/arithmetic.js';
import { formatShare, formatSize, plural } from '../../base/format.js';
import type { Kernel } from '../../kernel/kernel.js';
import { needsOf } from '../../model/launch.js';
import { blocksPerSm, warpsPerBlock } from '../../model/residency.js';
import { pNorm } from '../../model/time/overlap.js';
import { type Bottleneck, isTimed, type Terms, type Time, type TimedGpu } from '../../model/time/time.js';
import type { Execution } from '../../ptx/execution.js';
import { type Dim3, volume } from '../../schema/dims.js';
import { executionOf, type Facts } from '../facts.js';
import { payloadOf } from './data-flow.js';

/** A launch whose code ran to its end, and has an estimate. */
export interface Subject {
  gpu: TimedGpu;
  kernel: Kernel;
  block: Dim3;
  blocks: number;
  execution: Execution;
  time: Time;
}

/** Exponents of the p-norm by which resources overlap, fitted to test/fixtures/advice/development.cu. */
export const OVERLAP = { usual: 3, pipelined: 6 };

export function subjectOf(facts: Facts): Subject | undefined {
  const { gpu, kernel, estimate } = facts;
  const execution = executionOf(facts);
  if (!isTimed(gpu) || !kernel.block || !kernel.grid || !estimate || !execution) return undefined;
  if (execution.caveats?.includes('partial')) return undefined;
  return { gpu, kernel, block: kernel.block, blocks: volume(kernel.grid), execution, time: estimate.time };
}

/** The seconds of a new kernel whose resources take these times, and whose blocks keep the SMs busy for this share of it. */
export function secondsOf(
  { launch = 0, tail, ...parts }: Terms,
  efficiency = 1,
  exponent = OVERLAP.usual,
): number {
  return launch + pNorm(exponent, ...Object.values(parts)) / efficiency;
}

/** The same for a small change, after which the kernel overlaps its resources as well as it does today. */
export function secondsWithTerms({ seconds, terms }: Time, changed: Terms): number {
  const after = { ...terms, ...changed };
  const { launch = 0, tail, ...parts } = after;
  const ratio = (secondsOf(after) - launch) / (secondsOf(terms) - launch);
  return launch + Math.max((seconds - launch) * ratio, ...Object.values(parts));
}

export function efficiencyOf({ smCount }: TimedGpu, blocks: number): number {
  return blocks / roundUp(Math.ceil(blocks), smCount);
}

export function scaled({ terms }: Time, ids: readonly Bottleneck[], factor: number): Terms {
  return Object.fromEntries(ids.map((id) => [id, (terms[id] ?? 0) * factor]));
}

/** The time in which all SMs spend so many cycles of a unit that each has once, and issue so many warp instructions. */
export function smSeconds({ smCount, clock }: TimedGpu, cycles: number): number {
  return cycles / smCount / clock;
}

export function issueSeconds(gpu: TimedGpu, instructions: number): number {
  return smSeconds(gpu, instructions / gpu.sm.schedulers);
}

/** The terms that fall when only a share of the loads, indices and loop control is left. */
export function overheadOf({ gpu, execution, time: { terms } }: Subject): (share: number) => Terms {
  const payload = payloadOf(execution);
  const all = issueSeconds(
    gpu,
    sum(payload, ({ warps }) => warps),
  );
  // The integer pipe is half as wide as a scheduler.
  const integers = issueSeconds(
    gpu,
    sum(payload, ({ warps, instruction }) => (instruction.work ? 0 : 2 * warps)),
  );
  const left = (now = 0, kept: number, share: number): number => Math.min(now, kept + (now - kept) * share);
  return (share) => ({ issue: left(terms.issue, all, share), integer: left(terms.integer, integers, share) });
}

/** The share of the SM's warp slots that the kernel would fill. 0 if it could not launch. */
export function occupancyWith({ gpu: { sm }, kernel }: Subject, changes: Partial<Kernel>): number {
  const needs = needsOf({ ...kernel, ...changes });
  return (blocksPerSm(sm, needs) * warpsPerBlock(sm, needs.threads)) / sm.maxWarps;
}

/** "It takes 16 KiB of shared memory, and occupancy falls from 100% to 50%." */
export function describeFootprint(
  subject: Subject,
  changes: Pick<Kernel, 'block' | 'registers' | 'smem'>,
): string {
  const { registers, smem } = changes;
  const takes = [
    registers && `about ${plural(registers, 'register')}`,
    smem && `${formatSize(smem)} of shared memory`,
  ];
  const [now, then] = [{}, { ...changes, ...(smem && { dynamicSmem: 0 }) }].map((each) =>
    formatShare(occupancyWith(subject, each)),
  );
  const effect = now === then ? `stays at ${now}` : `goes from ${now} to ${then}`;
  return `It takes ${takes.filter(Boolean).join(' and ')}, and occupancy ${effect}.`;
}
