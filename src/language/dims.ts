/** The extents of a block, a grid or a cluster. */
export type Dim3 = [x: number, y: number, z: number];

export function toDim3([x, y = 1, z = 1]: readonly number[]): Dim3 {
  return [x, y, z];
}

export function volume(dims: Dim3): number {
  return dims[0] * dims[1] * dims[2];
}
