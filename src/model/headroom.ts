import type { Sm } from '../gpu/gpu.js';
import { type BlockNeeds, blocksPerSm } from './residency.js';

/** The needs that a programmer can trade for resident blocks. */
const ADJUSTABLE = ['registers', 'agprs', 'sgprs', 'smem', 'barriers', 'tmemColumns'] as const;
export type Adjustable = (typeof ADJUSTABLE)[number];
export type Amounts = Partial<Record<Adjustable, number>>;

/** What must change for one more block to fit. `smem` is static plus dynamic. */
export interface NextStep {
  blocksPerSm: number;
  changes: Amounts & { carveout?: number };
}

/** No resource of any SM comes in larger amounts. */
const MOST = 2 ** 32;

/** The most of one resource with which `blocks` blocks fit, or nothing if even the least is too much. */
export function mostThatFits(
  sm: Sm,
  needs: BlockNeeds,
  resource: Adjustable,
  blocks: number,
): number | undefined {
  const trial = { ...needs };
  const fits = (amount: number): boolean => {
    trial[resource] = amount;
    return blocksPerSm(sm, trial) >= blocks;
  };
  let low = resource === 'registers' ? 1 : 0;
  if (!fits(low)) return undefined;
  let high = 64;
  while (high < MOST && fits(high)) [low, high] = [high, high * 4];
  while (high - low > 1) {
    const middle = Math.floor((low + high) / 2);
    if (fits(middle)) low = middle;
    else high = middle;
  }
  return low;
}

/** How far registers and shared memory can each grow before a block is lost. */
export function headroom(sm: Sm, needs: BlockNeeds, blocks: number): Amounts {
  return {
    registers: mostThatFits(sm, needs, 'registers', blocks),
    smem: mostThatFits(sm, needs, 'smem', blocks),
  };
}

/** The smallest cuts with which `blocks` blocks fit. There are none when the SM lacks the warp or block slots. */
export function cutsFor(sm: Sm, needs: BlockNeeds, blocks: number): NextStep | undefined {
  const withAllSmem = blocksPerSm(sm, { ...needs, carveout: undefined });
  if (withAllSmem >= blocks) return { blocksPerSm: withAllSmem, changes: { carveout: 100 } };
  const least: BlockNeeds = { threads: needs.threads, registers: 1, barriers: 0 };
  if (blocksPerSm(sm, least) < blocks) return undefined;
  const changes: NextStep['changes'] = {};
  const trial = { ...least };
  if (needs.agprs) {
    trial.agprs = agprsInProportion(sm, { ...least, registers: needs.registers }, needs.agprs, blocks);
    if (trial.agprs < needs.agprs) changes.agprs = trial.agprs;
  }
  for (const resource of ADJUSTABLE.filter((other) => other !== 'agprs')) {
    const [now, most] = [needs[resource], mostThatFits(sm, trial, resource, blocks)];
    if (now === undefined || most === undefined) continue;
    trial[resource] = Math.min(now, most);
    if (most < now) changes[resource] = most;
  }
  if (blocksPerSm(sm, { ...trial, carveout: needs.carveout }) < blocks) changes.carveout = 100;
  return { blocksPerSm: blocksPerSm(sm, { ...needs, ...changes }), changes };
}

/** AGPRs share the file with the VGPRs, so both give up the same share. */
function agprsInProportion(sm: Sm, needs: BlockNeeds, agprs: number, blocks: number): number {
  const registers = Math.min(needs.registers, sm.registers.perThread);
  const most = Math.min(agprs, sm.registers.accumulation?.perThread ?? agprs);
  for (let kept = most; kept > 0; kept--) {
    const trial = { ...needs, agprs: kept, registers: Math.max(1, Math.floor((registers * kept) / most)) };
    if (!sm.registers.accumulation || blocksPerSm(sm, trial) >= blocks) return kept;
  }
  return 0;
}
