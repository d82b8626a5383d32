import { builtinGpuCalled } from '../../gpu/builtin.js';
import { type Calibration, calibrationOf, l2Bandwidth } from '../../gpu/calibration.js';
import { type Gpu, isUnconfirmed } from '../../gpu/gpu.js';
import type { Timing } from '../../gpu/timing.js';

export type Figure = keyof Timing | keyof Calibration;

/** The one architecture whose timing was measured in full. Its figures stand in for those that a spec lacks. */
const STAND_IN = 'sm_90';

/** A GPU's timing and calibration. It notes each figure that is asked for and was not measured on that GPU. */
export class Figures {
  readonly unmeasured = new Set<Figure>();
  private readonly known: Partial<Record<Figure, number>> = {};

  constructor(private readonly gpu: Partial<Gpu>) {}

  get(name: Figure): number {
    return (this.known[name] ??= this.find(name));
  }

  private find(name: Figure): number {
    const { gpu } = this;
    const completed = calibrationOf(gpu);
    const calibrated = completed.calibrated ? figureOf(gpu.calibration, name) : undefined;
    if (calibrated !== undefined) return calibrated;
    const timed = figureOf(gpu.timing, name);
    if (timed !== undefined && !isUnconfirmed(gpu, `timing.${name}`)) return timed;
    this.unmeasured.add(name);
    return figureOf(completed, name) ?? timed ?? figureOf(builtinGpuCalled(STAND_IN)?.timing, name) ?? NaN;
  }

  /** Bytes per second. */
  l2Bandwidth(direction: 'read' | 'write'): number {
    const { smCount = NaN, clock = NaN, memory = { bandwidth: NaN } } = this.gpu;
    this.get(direction === 'read' ? 'l2BytesPerClock' : 'l2WriteBytesPerClock');
    return l2Bandwidth({ ...this.gpu, smCount, clock, memory })[direction];
  }
}

function figureOf(table: Partial<Record<Figure, number>> | undefined, name: Figure): number | undefined {
  return table?.[name];
}
