/** The rules for Hopper, written as plainly as they can be said. */
type Addresses = (number | null)[];

function bytesOf(addresses: Addresses, width: number): number[] {
  return addresses.flatMap((address) =>
    address === null ? [] : Array.from({ length: width }, (_, i) => address + i),
  );
}

export function granulesOf(addresses: Addresses, width: number, size: number): Set<number> {
  return new Set(bytesOf(addresses, width).map((byte) => Math.floor(byte / size)));
}

export function plainSectors(addresses: Addresses, width: number) {
  return {
    sectors: granulesOf(addresses, width, 32).size,
    lines: granulesOf(addresses, width, 128).size,
    idealSectors: Math.ceil(granulesOf(addresses, width, 1).size / 32),
  };
}

export function plainWavefronts(addresses: Addresses, width: number, op: 'load' | 'store') {
  const pairs = (distance: number) =>
    addresses.every(
      (address, lane) => address === null || (addresses[lane ^ distance] ?? address) === address,
    );
  const doubled = op === 'load' && width > 4 && (pairs(1) || pairs(2));
  const lanes = (128 / Math.max(4, width)) * (doubled ? 2 : 1);
  let total = 0;
  for (let first = 0; first < 32; first += lanes) {
    const words = [...granulesOf(addresses.slice(first, first + lanes), width, 4)];
    total += Math.max(0, ...words.map((word) => words.filter((other) => other % 32 === word % 32).length));
  }
  return { wavefronts: Math.max(total, 32 / lanes), idealWavefronts: 32 / lanes };
}
