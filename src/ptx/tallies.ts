import { defined } from '../base/records.js';
import type { Work } from '../kernel/kernel.js';
import type { BranchTally } from '../warp/tally/branch-tally.js';
import { bitCount, emptyLanes } from '../warp/lanes.js';
import type { Recorder } from '../warp/sampling/recorder.js';
import type { BulkRequest } from '../warp/tally/bulk.js';
import type { Tally } from '../warp/tally/tally.js';
import type { Place } from './instruction.js';
import { localWidth } from './instructions/measuring.js';
import { PeriodTallies } from './loops/period-tallies.js';
import type { Allocation } from './machine/launch-memory.js';
import {
  type AccessShape,
  type AccessSite,
  holdsAll,
  type Issuer,
  type Meter,
  type Request,
} from './machine/meter.js';
import type { Period } from './machine/period.js';
import { LANES } from './machine/store.js';
import type { TraceLog } from './machine/trace-log.js';
import type { Operation } from './program/operation.js';

export interface AccessTally {
  /** Its place in `accesses`. */
  id: number;
  tally: Tally;
  shape: AccessShape;
  operations: Set<Operation>;
  /** The counter of the requests that data may skip altogether. */
  skippable: number;
}

/** Feeds the bank and sector rules. The copies that unrolling makes of one access or branch share a tally. */
export class Tallies implements Meter {
  readonly accesses: AccessTally[] = [];
  readonly branches = new Map<Operation, BranchTally>();
  /** The kind of each `tcgen05.mma`'s work, and the counter of its FLOPs. */
  readonly products = new Map<Operation, { work: Work; counter: number }>();
  /** Of the running block: its log, and by tally the first global address that it is known to use. */
  log?: TraceLog;
  firstAddresses: number[] = [];
  unrepeated = 0;

  private period?: PeriodTallies;
  private readonly lanes = emptyLanes();
  private readonly byPlace = new Map<Place, Map<string, AccessTally>>();
  private readonly bySite: (
    { allocation: Allocation; entry: AccessTally; isGlobalWrite: boolean } | undefined
  )[];
  private readonly byInstruction: (BranchTally | undefined)[] = [];

  constructor(
    private readonly recorder: Recorder,
    sites: readonly AccessSite[],
  ) {
    this.bySite = sites.map(() => undefined);
  }

  lastAllocation({ id }: AccessSite): Allocation | undefined {
    return this.bySite[id]?.allocation;
  }

  access(site: AccessSite, warp: Issuer, allocation: Allocation, request: Request): void {
    const { shape } = site;
    const entry = this.entryFor(site, allocation);
    this.recorder.block = warp.block.index;
    if (this.log?.isOn && shape.inSass) this.logRequest(this.log, site, entry, allocation, request);
    const { address, pattern } = request;
    this.period?.note(
      entry.tally,
      allocation,
      address + pattern.lowest,
      address + pattern.highest + shape.width,
    );
    this.count(entry, warp, request);
  }

  accessAgain(site: AccessSite, warp: Issuer, request: Request): boolean {
    const last = this.bySite[site.id];
    if (!last || this.period || this.recorder.block !== warp.block.index) return false;
    const { allocation, entry } = last;
    if (!holdsAll(allocation, request)) return false;
    if (last.isGlobalWrite && warp.block.global.mayKnow(allocation)) return false;
    if (this.log?.isOn && site.shape.inSass) this.logRequest(this.log, site, entry, allocation, request);
    entry.tally.addAt(request.pattern, request.address, warp.index);
    return true;
  }

  bulk(site: AccessSite, warp: Issuer, allocation: Allocation, request: BulkRequest): void {
    const { id, tally, skippable } = this.entryFor(site, allocation);
    this.recorder.block = warp.block.index;
    if (request.isPlaced) this.firstAddresses[id] ??= request.rows[0].address;
    if (!request.isSure) this.recorder.counts[skippable]++;
    for (const { address, bytes, count, stride } of this.period ? request.rows : [])
      this.period?.note(tally, allocation, address, address + (count - 1) * stride + bytes);
    tally.addBulk(request, warp.index);
  }

  product(operation: Operation, work: Work): void {
    const counter = this.products.get(operation)?.counter ?? this.recorder.reserve(1);
    this.products.set(operation, { work, counter });
    this.recorder.counts[counter] += work.flops;
  }

  branch(operation: Operation, lanes: number, taken: number | undefined): void {
    const { instruction, place } = operation;
    let tally = this.byInstruction[instruction.index];
    if (!tally) {
      tally = this.byInstruction[instruction.index] = this.recorder.branch({
        label: instruction.opcode,
        ...place,
      });
      this.branches.set(operation, tally);
    }
    if (taken === undefined) tally.addUnknown(bitCount(lanes));
    // A compiler jumps over the body of an `if`, so the lanes that go on are those that do not jump.
    else tally.add(bitCount(lanes), bitCount(lanes & ~taken));
  }

  noteGuess(): void {
    this.recorder.isGuessing = true;
  }

  beginPeriod(period: Period): void {
    this.period = new PeriodTallies(period, this.recorder);
  }

  endPeriod(times: number): void {
    this.period?.repeat(times);
    this.period = undefined;
  }

  private logRequest(
    log: TraceLog,
    { operation, shape }: AccessSite,
    { id }: AccessTally,
    { space }: Allocation,
    request: Request,
  ): void {
    if (space === 'global' || shape.op === 'atomic') {
      log.request(operation.instruction, id, request);
      if (request.unknownLanes === 0) this.firstAddresses[id] ??= request.address;
    } else if (space === 'shared' && shape.op === 'load' && log.takesSharedLoad())
      log.request(operation.instruction, id, request);
  }

  private entryFor({ id, operation, shape }: AccessSite, allocation: Allocation): AccessTally {
    let last = this.bySite[id];
    if (last?.allocation !== allocation)
      last = this.bySite[id] = {
        allocation,
        entry: this.tallyOf(operation, shape, allocation),
        isGlobalWrite: allocation.space === 'global' && shape.op !== 'load',
      };
    return last.entry;
  }

  private count({ tally, skippable }: AccessTally, warp: Issuer, request: Request): void {
    const { mask, address, pattern, unknownLanes, hasUniformOffset } = request;
    const sure = mask & ~warp.mayExecute;
    if (sure === 0) this.recorder.counts[skippable]++;
    if (unknownLanes === 0 && pattern.isKept) {
      if (sure === mask) return void tally.addAt(pattern, address, warp.index);
      if (sure === 0) return tally.addOptionalAt(pattern, address, warp.index, warp.isWarpUniform);
    }
    this.lanes.mask = mask;
    if (unknownLanes === 0) this.unrepeated++;
    if (unknownLanes !== 0 && !hasUniformOffset) return tally.addUnknown(this.lanes);
    for (let lane = 0; lane < LANES; lane++) this.lanes.addresses[lane] = address + pattern.offsets[lane];
    // If the request is made at all, it has these lanes.
    const fewest = sure === 0 && warp.isWarpUniform ? mask : sure;
    if (unknownLanes !== 0) tally.addShifted(this.lanes, warp.index, 2 ** request.knownZeros, fewest);
    else if (sure !== mask) tally.addOptional(this.lanes, warp.index, fewest);
    else tally.add(this.lanes, warp.index);
  }

  private tallyOf(
    operation: Operation,
    shape: AccessShape,
    { space, name, base, bytes }: Allocation,
  ): AccessTally {
    const { place, instruction, bits, vector } = operation;
    const { op, matrices, inPtx, inSass } = shape;
    const width = space === 'local' ? localWidth(shape) : shape.width;
    const key = [space, name, op, width, matrices, inPtx, inSass, shape.unit].join();
    const siblings = this.byPlace.get(place) ?? new Map<string, AccessTally>();
    this.byPlace.set(place, siblings);

    let entry = siblings.get(key);
    if (!entry) {
      const isVectorized = operation.vectorized && inSass;
      const label = isVectorized ? `${instruction.opcode}, joined to ${width} bytes` : instruction.opcode;
      const elementBytes = isVectorized ? (bits / 8) * vector : undefined;
      const site = {
        space,
        op,
        width,
        matrices,
        unit: shape.unit,
        label,
        array: name,
        base,
        arrayBytes: bytes,
        elementBytes,
        rowBytes: shape.rowBytes,
        countOnly: !inSass || undefined,
        ...place,
      };
      entry = {
        id: this.accesses.length,
        tally: this.recorder.tally(defined(site)),
        shape,
        operations: new Set(),
        skippable: this.recorder.reserve(1),
      };
      siblings.set(key, entry);
      this.accesses.push(entry);
    }
    entry.operations.add(operation);
    return entry;
  }
}
