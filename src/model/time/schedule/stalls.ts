import { sum, zeros } from '../../../base/arithmetic.js';
import { ISSUE, type MachineOp } from '../lowering/machine-op.js';
import { type Stall, STALLS } from '../time.js';
import type { Packet } from './packets.js';

/** By the place of each reason in `STALLS`. */
export type Cycles = number[];

const REASONS = Object.keys(STALLS) as Stall[];
export const STALL = Object.fromEntries(REASONS.map((stall, at) => [stall, at])) as Record<Stall, number>;

/** Where warps spend their time. A wait counts for the op that causes it: the load, and not the use of its value. */
export class StallLog {
  private readonly byOp = new Map<MachineOp, Cycles>();
  private readonly byPacket = new Map<Packet, { issues: number; contention: number }>();

  cleared(): this {
    this.byOp.clear();
    this.byPacket.clear();
    return this;
  }

  /** `stall` is one of `STALL`. */
  wait(op: MachineOp, stall: number, cycles: number): void {
    this.cyclesOf(op)[stall] += cycles;
  }

  issue(packet: Packet, weight: number, contention: number): void {
    let entry = this.byPacket.get(packet);
    if (!entry) this.byPacket.set(packet, (entry = { issues: 0, contention: 0 }));
    entry.issues += weight;
    entry.contention += weight * contention;
  }

  /** The ops of a packet share its time by their use of their busiest pipe. */
  finish(): Map<MachineOp, Cycles> {
    for (const [{ ops, cycles, demands }, { issues, contention }] of this.byPacket) {
      const total = sum(ops, sizeOf);
      // Alone, a warp still waits for a pipe that takes several cycles for each instruction.
      const piped = Math.min(cycles, Math.max(0, ...demands));
      for (const op of ops) {
        const [share, own] = [sizeOf(op) / total, this.cyclesOf(op)];
        own[STALL.issuing] += issues * op.cycles[ISSUE];
        own[STALL.pipe] += share * (contention + issues * Math.max(0, piped - demands[ISSUE]));
        own[STALL.dependency] += share * issues * (cycles - piped);
      }
    }
    this.byPacket.clear();
    return this.byOp;
  }

  private cyclesOf(op: MachineOp): Cycles {
    let cycles = this.byOp.get(op);
    if (!cycles) this.byOp.set(op, (cycles = zeros(REASONS.length)));
    return cycles;
  }
}

function sizeOf({ class: kind, cycles }: MachineOp): number {
  let busiest = cycles[ISSUE];
  if (kind !== 'async-mma') for (const each of cycles) busiest = Math.max(busiest, each);
  return busiest;
}
