import { zeros } from '../../../base/arithmetic.js';
import { FITTED } from '../fitted.js';
import { hasScoreboard, ISSUE, type MachineOp, PIPES } from '../lowering/machine-op.js';
import type { RegionOp } from '../lowering/order.js';

/**
 * Ops that a warp issues in one go. As in SASS, the stalls between ops of fixed latency are known beforehand, and only
 * scoreboards and contention are left to the schedule. So a packet waits at its start, and only its last op is not arithmetic.
 */
export interface Packet {
  ops: MachineOp[];
  /** The scoreboards that it waits for. */
  waits: number[];
  /** Its duration on an idle SM, the pipes that it uses, and by pipe the cycles that it takes. */
  cycles: number;
  pipes: number[];
  demands: number[];
  /** Its last op, unless that is arithmetic too, with its position in the region and the scoreboard that it sets. */
  last?: MachineOp;
  position: number;
  sets: number;
  /** At the end of a region: the scoreboards that later regions know a register by, each with one that is still pending. */
  handovers: [register: number, pending: number][];
}

/** Numbers the scoreboards: one for each register that can hold a pending value, then those within a region. */
export class Scoreboards {
  readonly ofRegister = new Map<number, number>();
  count: number;

  constructor(ops: readonly MachineOp[]) {
    const { ofRegister } = this;
    for (const op of ops) {
      const forwards = op.cycles[ISSUE] === 0 && op.reads.some((register) => ofRegister.has(register));
      if (!hasScoreboard(op) && !forwards) continue;
      for (const register of op.writes)
        if (!ofRegister.has(register)) ofRegister.set(register, ofRegister.size);
    }
    this.count = ofRegister.size;
  }
}

/** A shorter packet takes on the waits of its next op, rather than end. */
const SHORTEST_PACKET = 3;
const ONE_SLOT = zeros(1).fill(1);
const NONE: readonly number[] = [];

export function packetsOf(region: readonly RegionOp[], scoreboards: Scoreboards): Packet[] {
  const packer = new Packer(scoreboards, region.length + 1);
  for (const each of region) packer.add(each);
  return packer.finish();
}

class Packer {
  private readonly packets: Packet[] = [];
  private ops: MachineOp[] = [];
  private waits: number[] = [];
  private demands = zeros(PIPES.length);
  /** The warp's clock if it had the SM to itself and no scoreboard ever held it. */
  private clock = 0;
  private packetStart = 0;
  private lastResult = 0;
  private readonly pipeFree = zeros(PIPES.length);
  /** By position: when its result is there, and the scoreboards that it stands behind. */
  private readonly readyAt: number[];
  private readonly behind: (readonly number[])[];
  private readonly awaited = new Set<number>();
  private readonly writers = new Map<number, number>();
  private nextScoreboard: number;

  constructor(
    private readonly scoreboards: Scoreboards,
    positions: number,
  ) {
    this.readyAt = zeros(positions);
    this.behind = new Array<readonly number[]>(positions).fill(NONE);
    this.nextScoreboard = scoreboards.ofRegister.size;
  }

  add({ op, position, after, inputs }: RegionOp): void {
    const { ofRegister } = this.scoreboards;
    let start = 0;
    const pending: number[] = [];
    for (const earlier of after) {
      start = Math.max(start, this.readyAt[earlier]);
      for (const board of this.behind[earlier]) if (!this.awaited.has(board)) pending.push(board);
    }
    for (const register of inputs) {
      const board = ofRegister.get(register);
      if (board !== undefined && !this.awaited.has(board)) pending.push(board);
    }
    for (const register of op.writes)
      if (ofRegister.has(register))
        this.writers.set(register, Math.max(position, this.writers.get(register) ?? 0));
    if (op.cycles[ISSUE] === 0) {
      this.readyAt[position] = start;
      this.behind[position] = pending;
      return;
    }

    if (this.demands[ISSUE] >= (pending.length > 0 ? SHORTEST_PACKET : FITTED.longestBurst)) this.close();
    for (const board of pending) {
      this.awaited.add(board);
      this.waits.push(board);
    }
    this.issue(op, position, start);
  }

  private issue(op: MachineOp, position: number, earliest: number): void {
    const { pipeFree, demands } = this;
    // The schedule hands a product to the tensor core, and charges what it takes of the issue slots then.
    const cycles = op.class === 'async-mma' ? ONE_SLOT : op.cycles;
    const pipes = cycles.length;
    let start = Math.max(earliest, this.clock);
    for (let pipe = 0; pipe < pipes; pipe++) if (cycles[pipe] > 0) start = Math.max(start, pipeFree[pipe]);
    for (let pipe = 0; pipe < pipes; pipe++) {
      if (cycles[pipe] > 0) pipeFree[pipe] = start + cycles[pipe];
      demands[pipe] += cycles[pipe];
    }
    this.clock = start + cycles[ISSUE];
    this.ops.push(op);
    if (op.class === 'fixed' || op.class === 'branch') {
      this.readyAt[position] = start + op.latency;
      this.lastResult = Math.max(this.lastResult, start + op.latency);
      this.clock += op.stall;
      return;
    }
    const sets = hasScoreboard(op) ? this.nextScoreboard++ : -1;
    if (sets >= 0) this.behind[position] = [sets];
    this.close(op, position, sets);
  }

  private close(last?: MachineOp, position = -1, sets = -1): void {
    const { ops, waits, demands } = this;
    const pipes = [];
    for (let pipe = 0; pipe < demands.length; pipe++) if (demands[pipe] > 0) pipes.push(pipe);
    this.packets.push({
      ops,
      waits,
      cycles: this.clock - this.packetStart,
      pipes,
      demands,
      last,
      position,
      sets,
      handovers: [],
    });
    this.ops = [];
    this.waits = [];
    this.packetStart = this.clock;
    this.demands = zeros(PIPES.length);
  }

  finish(): Packet[] {
    const { scoreboards, packets } = this;
    if (this.ops.length > 0 || packets.length === 0) {
      // The next region may need any result at once.
      this.clock = Math.max(this.clock, this.lastResult);
      this.close();
    }
    for (const [register, position] of this.writers)
      for (const pending of this.behind[position])
        if (!this.awaited.has(pending))
          packets[packets.length - 1].handovers.push([scoreboards.ofRegister.get(register) ?? 0, pending]);
    scoreboards.count = Math.max(scoreboards.count, this.nextScoreboard);
    return packets;
  }
}
