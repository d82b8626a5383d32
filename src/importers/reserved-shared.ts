/** What the driver keeps at the start of a block's shared memory, on the architectures that keep any. */
export const RESERVED_BYTES = 1024;

/** 90 for `sm_90a`. */
export function smNumber(arch: string | undefined): number | undefined {
  const match = /^sm_(\d+)/.exec(arch ?? '');
  return match ? Number(match[1]) : undefined;
}

function withoutReserved(bytes: number): number {
  return bytes >= RESERVED_BYTES ? bytes - RESERVED_BYTES : bytes;
}

/** A kernel's own shared memory, from the size of its section in a linked cubin, which cuobjdump prints. */
export function smemOfSection(bytes: number, arch: string | undefined): number {
  return (smNumber(arch) ?? 0) >= 90 ? withoutReserved(bytes) : bytes;
}

/** A kernel's own shared memory, from the figure that nvlink prints. */
export function smemOfLinker(bytes: number, arch: string | undefined): number {
  return smNumber(arch) === 90 ? withoutReserved(bytes) : bytes;
}
