/** A loop as positions in an order: its header comes first, and its latch last. */
export interface LoopSpan {
  header: number;
  latch: number;
}

/**
 * Orders the nodes that node 0 reaches so that every edge goes forward, except one for each loop: a latch node
 * is added at the loop's end, and takes over all edges back to its header. Loops are contiguous.
 *
 * A warp that always runs its earliest waiting lanes then reconverges at the first chance, as the hardware
 * does, even where an early `return` leaves a branch without a post-dominator. `successors` is changed in place.
 */
export function orderNodes(successors: number[][]): { order: number[]; loops: LoopSpan[] } {
  const order: number[] = [];
  const loops: LoopSpan[] = [];
  const finder = new ComponentFinder(successors);
  const stack: (number[] | { latch: number; header: number })[] = finder.from(0, new Set(successors.keys()));

  for (let next; (next = stack.pop());) {
    if (!Array.isArray(next)) {
      loops.push({ header: next.header, latch: order.push(next.latch) - 1 });
      continue;
    }
    const header = next[next.length - 1];
    if (next.length === 1 && !successors[header].includes(header)) {
      order.push(header);
      continue;
    }
    const latch = successors.push([header]) - 1;
    for (const node of next) successors[node] = successors[node].map((to) => (to === header ? latch : to));
    stack.push({ latch, header: order.length });
    for (const component of finder.from(header, new Set(next))) stack.push(component);
  }
  return { order, loops };
}

/** Tarjan's strongly connected components, without recursion. */
class ComponentFinder {
  constructor(private readonly successors: number[][]) {}

  /** Later components come first, and each ends with the node that it was entered at. */
  from(root: number, members: Set<number>): number[][] {
    const components: number[][] = [];
    const depthOf = new Map([[root, 0]]);
    const open = [root];
    const path = [{ node: root, edge: 0, lowest: 0 }];
    while (path.length > 0) {
      const visit = path[path.length - 1];
      const to = this.successors[visit.node].at(visit.edge++);
      if (to === undefined) {
        path.pop();
        if (visit.lowest === depthOf.get(visit.node)) {
          const component = open.splice(visit.lowest).reverse();
          for (const node of component) members.delete(node);
          components.push(component);
        } else path[path.length - 1].lowest = Math.min(path[path.length - 1].lowest, visit.lowest);
      } else if (members.has(to)) {
        const depth = depthOf.get(to);
        if (depth !== undefined) visit.lowest = Math.min(visit.lowest, depth);
        else {
          depthOf.set(to, open.length);
          path.push({ node: to, edge: 0, lowest: open.push(to) - 1 });
        }
      }
    }
    return components;
  }
}
