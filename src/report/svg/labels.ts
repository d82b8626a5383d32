import { around, type Box, crosses, meet, overlap, padded, type Point, type Segment } from './geometry.js';
import { type Content, rounded } from './markup.js';
import { line } from './marks.js';
import { text, textWidth } from './text.js';

/** Half the height of a label, and the room around a marker. */
const HALF = 7.5;
const MARKER = 5.5;

/** In sixteenths of a turn, clockwise from the right. Beside and above read best. */
const BESIDE = { distances: [10], directions: [0, 14, 2, 8, 10, 6, 12, 4] };
/** Leaders slant, so that none passes for a roof or a step. */
const AWAY = {
  distances: [22, 38, 58, 84],
  directions: [2, 10, 14, 6, 3, 11, 13, 5, 3.5, 11.5, 12.5, 4.5, 1, 9, 15, 7],
};

/** Finds places for the labels of one plot, where they cover no marker and no other label. */
export class Labels {
  private readonly texts: Box[] = [];
  private readonly markers: Box[] = [];
  private readonly lines: Segment[] = [];
  private readonly leaders: Segment[] = [];

  constructor(private readonly area: Box) {}

  avoidMarker(centre: Point): void {
    this.markers.push(around(centre, MARKER));
  }

  avoidLine(points: readonly Point[]): void {
    for (let i = 1; i < points.length; i++) this.lines.push([points[i - 1], points[i]]);
  }

  /** Whether a long label beside this marker would wall others in. */
  isInCluster(point: Point): boolean {
    const reach = { ...around(point, 12), left: point[0] - 30, right: point[0] + 30 };
    return (
      this.markers.filter((other) => overlap(other, reach) && !overlap(other, around(point, 0))).length > 2
    );
  }

  /** The label near a point, over a line if it must. Nothing, if there is no room even so. */
  near(point: Point, label: string, classes = ''): Content {
    return this.clear(point, label, classes) ?? this.place(point, label, classes, true);
  }

  /** The label near a point, where it lies over no line. It has a leader if it had to move away. */
  clear(point: Point, label: string, classes = ''): Content {
    return this.place(point, label, classes, false);
  }

  /** The label along a line, above it or else below. Nothing, if no stretch is clear. */
  along([from, to]: Segment, label: string, classes: string): Content {
    const length = Math.hypot(to[0] - from[0], to[1] - from[1]);
    const [dx, dy] = [(to[0] - from[0]) / length, (to[1] - from[1]) / length];
    const at = (along: number, above: number): Point => [
      from[0] + along * dx + above * dy,
      from[1] + along * dy - above * dx,
    ];
    const width = textWidth(label);
    const count = Math.ceil(width / 5) + 1;
    for (const above of [11, -11]) {
      for (let start = 10; start + width < length; start += 20) {
        const centres = Array.from({ length: count }, (_, i) => at(start + (width * i) / (count - 1), above));
        if (!centres.every((centre) => this.isFree(around(centre, 5), false))) continue;
        this.texts.push(...centres.map((centre) => around(centre, 6)));
        const [x, y] = at(start, above - 4).map(rounded);
        const transform = `rotate(${rounded((Math.atan2(dy, dx) * 180) / Math.PI)} ${x} ${y})`;
        return text(x, y, label, { class: `halo ${classes}`, transform });
      }
    }
    return undefined;
  }

  private place(point: Point, label: string, classes: string, mayCross: boolean): Content {
    const width = textWidth(label);
    const others = this.markers.filter((marker) => !overlap(marker, around(point, 2)));
    const isTangled = (leader: Segment): boolean =>
      this.texts.some((other) => crosses(leader, other)) ||
      this.leaders.some((other) => meet(leader, other)) ||
      (!mayCross && others.some((other) => crosses(leader, padded(other, -1))));
    for (const [distance, direction] of places()) {
      const { leader, box, side } = placeAt(point, direction, distance, width);
      if (!this.isFree(box, mayCross)) continue;
      const moved = distance > BESIDE.distances[0];
      // Without a leader, a label that touches another marker could be taken for that one's.
      if (moved ? isTangled(leader) : others.some((other) => overlap(other, padded(box, 5)))) continue;
      this.texts.push(box);
      if (moved) this.leaders.push(leader);
      const attributes = { class: `halo ${side} ${classes}` };
      return [moved && line(leader, 'muted'), text(leader[1][0], box.bottom - 3.5, label, attributes)];
    }
    return undefined;
  }

  private isFree(box: Box, mayCross: boolean): boolean {
    const { left, top, right, bottom } = this.area;

    if (box.left < left || box.right > right || box.top < top || box.bottom > bottom) return false;
    const wider = { ...box, left: box.left - 4, right: box.right + 4 };
    return (
      (mayCross || !this.lines.some((each) => crosses(each, wider))) &&
      !this.leaders.some((leader) => crosses(leader, box)) &&
      !this.texts.some((other) => overlap(wider, other)) &&
      !this.markers.some((other) => overlap(box, other))
    );
  }
}

/** Moves stacked items apart, each as little as possible from its wanted top. They come in ascending order. */
export function spread(
  items: readonly { top: number; height: number }[],
  from: number,
  to: number,
): number[] {
  let next = from;
  const tops = items.map(({ top, height }) => (next = Math.max(next, top) + height) - height);
  for (let i = items.length - 1, end = to; i >= 0; i--)
    end = tops[i] = Math.min(tops[i], end - items[i].height);
  return tops;
}

function* places(): Generator<[distance: number, direction: number]> {
  for (const { distances, directions } of [BESIDE, AWAY])
    for (const distance of distances) for (const direction of directions) yield [distance, direction];
}

function placeAt(
  [x, y]: Point,
  direction: number,
  distance: number,
  width: number,
): { leader: Segment; box: Box; side: string } {
  const [cos, sin] = [Math.cos((direction * Math.PI) / 8), Math.sin((direction * Math.PI) / 8)];
  const anchor: Point = [x + cos * distance, y + sin * distance];
  const [side, share] = cos > 0.1 ? ['', 0] : cos < -0.1 ? ['end', 1] : ['middle', 0.5];
  const [left, middle] = [anchor[0] - share * width, anchor[1] + sin * HALF];
  return {
    leader: [[x + cos * MARKER, y + sin * MARKER], anchor],
    box: { left, right: left + width, top: middle - HALF, bottom: middle + HALF },
    side,
  };
}
