import { type DecimalMark, isKnownUnit, quantityOf, type Reading, roundestSize, scaleOf } from './numbers.js';

/** The metrics that the details page shows under a label. */
const LABELS: ReadonlyMap<string, string> = new Map([
  ['duration', 'gpu__time_duration.sum'],
  ['elapsed cycles', 'gpc__cycles_elapsed.max'],
  ['cycles', 'gpc__cycles_elapsed.max'],
  ['memory throughput', 'dram__bytes.sum.per_second'],
  ['block size', 'launch__block_size'],
  ['grid size', 'launch__grid_size'],
  ['cluster size', 'launch__cluster_size'],
  ['registers per thread', 'launch__registers_per_thread'],
  ['# registers', 'launch__registers_per_thread'],
  ['static shared memory per block', 'launch__shared_mem_per_block_static'],
  ['dynamic shared memory per block', 'launch__shared_mem_per_block_dynamic'],
  ['driver shared memory per block', 'launch__shared_mem_per_block_driver'],
  ['# sms', 'launch__sm_count'],
  ['device name', 'device__attribute_display_name'],
]);

/** The few of an export's thousand metrics that are read. */
const WANTED =
  /^(?:launch__(?:block|grid|cluster|registers|shared|sm_count|barrier)|gpu__time_duration\.|dram__(?:bytes|sectors)|lts__t_(?:bytes|sectors)\.|device__attribute_(?:display|multiprocessor_count|total_memory|compute_capability)|(?:sm|smsp|gpc)__cycles_elapsed\.|(?:derived__)?sm(?:sp)?__(?:sass_thread_inst_executed_op_[fdh]|ops_path_tensor|inst_executed_pipe_tensor\.|pipe_tensor_cycles_active\.))/;

/** The times and sizes, which mean nothing without their unit. */
const SCALED = /duration\.\w+$|_bytes\w*\.sum(?:\.per_second)?$|shared_mem_per_block/;
const COUNTED = /^launch__(?:registers_per_thread|(?:block|grid|cluster)_size)$/;

const NANOSECOND = 1e-9;

export const METRIC_LABELS: readonly string[] = [...LABELS.keys()];

/** The name of the metric under a label, if it is one that is read. Two are labelled "Memory Throughput". */
export function wantedMetric(label: string, unit: string): string | undefined {
  const name = label.toLowerCase();
  if (name === 'memory throughput' && !unit.includes('/')) return undefined;
  return LABELS.get(name) ?? (WANTED.test(name) ? name : undefined);
}

/** What was measured for one launch, in base units. */
export class Metrics {
  constructor(
    private readonly readings: ReadonlyMap<string, Reading>,
    private readonly mark: DecimalMark | undefined,
  ) {}

  names(): string[] {
    return [...this.readings.keys()];
  }

  text(name: string): string | undefined {
    return this.readings.get(name)?.value;
  }

  get(name: string): number | undefined {
    const reading = this.readings.get(name);
    if (!reading || this.lacksUnit(name)) return undefined;
    if (reading.unit && SCALED.test(name) && !isKnownUnit(reading.unit)) return undefined;
    const quantity = quantityOf(reading, this.mark);
    return COUNTED.test(name) && !Number.isInteger(quantity) ? undefined : quantity;
  }

  /** The first figure that the export has and that makes no sense, with the way that it is spelled. */
  firstUnreadable(): [name: string, spelled: string] | undefined {
    for (const [name, { value, unit }] of this.readings) {
      const isFigure = SCALED.test(name) || COUNTED.test(name) || name.includes('.sum');
      const isShape = /_size$/.test(name) && /\d[,;] +\d/.test(value);
      if (isFigure && !isShape && this.get(name) === undefined) return [name, `${value} ${unit}`.trim()];
    }
    return undefined;
  }

  /** A time or a size with two decimals was scaled to a unit, which a spreadsheet may have lost. */
  lacksUnit(name: string): boolean {
    const reading = this.readings.get(name);
    return reading?.unit === '' && SCALED.test(name) && /[1-9].*[.,]\d\d$/.test(reading.value.slice(0, 40));
  }

  /** A size in bytes that may have been rounded for display. */
  size(name: string): number | undefined {
    const bytes = this.get(name);
    return bytes && roundestSize(bytes, scaleOf(this.readings.get(name)?.unit ?? ''));
  }

  /** Seconds. */
  duration(): number | undefined {
    const name = ['sum', 'avg', 'max'].map((of) => `gpu__time_duration.${of}`).find((each) => this.get(each));
    return name === undefined
      ? undefined
      : times(this.get(name), this.readings.get(name)?.unit ? 1 : NANOSECOND);
  }

  /** A counter's sum over the launch, from whichever form of it the export has. */
  total(counter: string): number | undefined {
    const [perSecond, perCycle] = ['per_second', 'per_cycle_elapsed'].map((per) =>
      this.get(`${counter}.sum.${per}`),
    );
    const isSmCounter = counter.startsWith('sm');
    return (
      this.get(`${counter}.sum`) ??
      times(perSecond, this.duration()) ??
      (isSmCounter && perCycle !== undefined ? this.overCycles(perCycle) : undefined)
    );
  }

  /** The total for a rate per SM clock. */
  overCycles(perCycle: number): number | undefined {
    const first = (names: string[]): number | undefined => names.map((name) => this.get(name)).find(Boolean);
    const clock = first(['smsp', 'sm', 'gpc'].map((unit) => `${unit}__cycles_elapsed.avg.per_second`));
    const cycles =
      first(['smsp__cycles_elapsed.avg', 'sm__cycles_elapsed.avg']) ??
      times(clock, this.duration()) ??
      first(['sm__cycles_elapsed.max', 'gpc__cycles_elapsed.max']);
    return times(perCycle, cycles);
  }
}

export function times(a: number | undefined, b: number | undefined): number | undefined {
  return a === undefined || b === undefined ? undefined : a * b;
}
