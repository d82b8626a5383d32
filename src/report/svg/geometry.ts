export type Point = readonly [x: number, y: number];
export type Segment = readonly [from: Point, to: Point];

export interface Box {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

export function around([x, y]: Point, radius: number): Box {
  return { left: x - radius, top: y - radius, right: x + radius, bottom: y + radius };
}

export function padded({ left, top, right, bottom }: Box, margin: number): Box {
  return { left: left - margin, top: top - margin, right: right + margin, bottom: bottom + margin };
}

export function overlap(a: Box, b: Box): boolean {
  return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}

/** It does if their bounds overlap, and the box has corners on both sides of the line. */
export function crosses([[x0, y0], [x1, y1]]: Segment, { left, top, right, bottom }: Box): boolean {
  if (
    Math.max(x0, x1) < left ||
    Math.min(x0, x1) > right ||
    Math.max(y0, y1) < top ||
    Math.min(y0, y1) > bottom
  )
    return false;
  const [dx, dy] = [x1 - x0, y1 - y0];
  const centre = dx * (top + bottom - 2 * y0) - dy * (left + right - 2 * x0);
  return Math.abs(centre) <= Math.abs(dx) * (bottom - top) + Math.abs(dy) * (right - left);
}

/** They do if each has the other's ends on different sides. */
export function meet(a: Segment, b: Segment): boolean {
  const side = ([[x0, y0], [x1, y1]]: Segment, [x, y]: Point): number =>
    (x1 - x0) * (y - y0) - (y1 - y0) * (x - x0);
  return side(a, b[0]) * side(a, b[1]) < 0 && side(b, a[0]) * side(b, a[1]) < 0;
}
