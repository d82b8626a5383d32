import { calibrationOf } from '../gpu/calibration.js';
import { type Gpu, LINK_NAMES, type LinkName, isUnconfirmed } from '../gpu/gpu.js';
import { type Caveat, caveatsOf } from '../base/caveats.js';
import { defined } from '../base/records.js';
import { type HostTransfer, hostTransfers } from './host-transfer.js';
import { bytesPerThreadNeeded, dramCeiling, drawnBandwidth, warpsNeeded } from './littles-law.js';
import { memoryOf } from './roofline.js';

/** What is known of a launch's use of memory. */
export interface Traffic {
  bytes?: number;
  measured?: number;
  transferBytes?: number;
  bytesInFlight?: number;
  /** The SMs that have work, and the warps that each of them holds at once. */
  resident?: { sms: number; warpsPerSm: number };
}

export interface Bandwidth {
  peak: number;
  /** The peak that the memory's pins give, where the spec has them. */
  pins?: { busWidth: number; dataRate: number; peak: number };
  /** The most that reads were measured to reach. */
  ceiling?: number;
  /** The launch's bytes at the peak. */
  minSeconds?: number;
  /** Its bytes over its measured time, and that as a share of the peak. */
  effective?: number;
  effectiveShare?: number;
  latency?: LatencyHiding;
  transfers?: Transfer[];
  host?: HostTransfer[];
}

export interface LatencyHiding {
  /** The share of the ceiling that the "needed" figures reach. */
  target: number;
  maxWarpsPerSm: number;
  /** For this launch. */
  sms?: number;
  warpsPerSm?: number;
  bytesInFlightNeeded?: number;
  /** One entry for the launch's bytes in flight, or a range of usual ones. */
  draws: Draw[];
  caveats?: Caveat[];
}

export interface Draw {
  /** Per thread. */
  bytesInFlight: number;
  warpsPerSmNeeded: number;
  /** What the launch can draw, and that as a share of the peak. */
  bandwidth?: number;
  share?: number;
}

export interface Transfer {
  link: LinkName;
  /** One way, at the published rate. */
  bandwidth: number;
  bytes?: number;
  seconds?: number;
  caveats?: Caveat[];
}

/** The last tenth of the ceiling costs as many bytes in flight as the rest together. */
const TARGET = 0.9;

/** From one `float` to four `float4`s. */
const USUAL_BYTES_IN_FLIGHT = [4, 8, 16, 32, 64];

export function bandwidth(gpu: Gpu, traffic: Traffic): Bandwidth {
  const memory = memoryOf(gpu);
  const { bandwidth: peak, busWidth, dataRate } = memory;
  const { bytes, measured, transferBytes = bytes } = traffic;
  const effective = bytes === undefined || measured === undefined ? undefined : bytes / measured;
  const links = LINK_NAMES.filter((link) => gpu.links?.[link]);
  return defined({
    peak,
    pins: busWidth && dataRate ? { busWidth, dataRate, peak: (busWidth * dataRate) / 8 } : undefined,
    ceiling: gpu.calibration?.dramReadShare && dramCeiling({ ...gpu, memory }),
    minSeconds: bytes && bytes / peak,
    effective,
    effectiveShare: effective && effective / peak,
    latency: latencyHiding(gpu, traffic),
    transfers: links.length > 0 ? links.map((link) => transfer(gpu, link, transferBytes)) : undefined,
    host: hostTransfers(gpu, transferBytes),
  });
}

function latencyHiding(gpu: Gpu, { bytesInFlight, resident }: Traffic): LatencyHiding | undefined {
  const { sm, smCount, memory } = gpu;
  if (!sm || !smCount || !memory) return undefined;
  const system = { ...gpu, sm, memory };
  const draws = (bytesInFlight ? [bytesInFlight] : USUAL_BYTES_IN_FLIGHT).map((bytesPerThread) => {
    const drawn = resident && drawnBandwidth(system, { bytesPerThread, ...resident });
    return defined({
      bytesInFlight: bytesPerThread,
      warpsPerSmNeeded: Math.ceil(warpsNeeded(system, { sms: smCount, bytesPerThread }, TARGET)),
      bandwidth: drawn,
      share: drawn && drawn / memory.bandwidth,
    });
  });
  return defined({
    target: TARGET,
    maxWarpsPerSm: sm.maxWarps,
    ...resident,
    bytesInFlightNeeded: resident && Math.ceil(bytesPerThreadNeeded(system, resident, TARGET)),
    draws,
    caveats: caveatsOf(!calibrationOf(gpu).calibrated && 'uncalibrated'),
  });
}

/** The least time for `bytes` to cross a link that the GPU has. */
function transfer(gpu: Gpu, link: LinkName, bytes?: number): Transfer {
  const bandwidth = gpu.links?.[link] ?? NaN;
  const caveats = caveatsOf(isUnconfirmed(gpu, `links.${link}`) && 'assumed-rule');
  return defined({ link, bandwidth, bytes, seconds: bytes && bytes / bandwidth, caveats });
}
