import { withoutParameters } from '../kernel/name.js';

const ANONYMOUS = /\(anonymous namespace\)::|<unnamed>::/g;
const LEAST_FOR_LABELS = 12;

/**
 * A C++ name in at most `width` characters. What says least goes first: the parameters, the namespaces,
 * then the template arguments from the innermost outwards. The labels of an id, as in `k [sm_90]`, stay.
 */
export function shortName(name: string, width: number): string {
  if (name.length <= width) return name;
  const [, bare, labels] = /^(.+)( \[[^[\]]*\])$/.exec(name) ?? [];
  if (labels && width >= LEAST_FOR_LABELS) {
    const room = Math.max(width - labels.length, Math.ceil(width / 2));
    const short = shortName(bare, room);
    const left = width - short.length;
    return short + (labels.length > left ? `${labels.slice(0, left - 2)}…]` : labels);
  }
  const qualified = withoutParameters(bare ?? name).replace(ANONYMOUS, '');
  if (qualified.length <= width) return qualified;

  const plain = qualified.replace(/\b\w+::/g, '').replace(/ (?=>)/g, '');
  for (const depth of [Infinity, 3, 2]) {
    const folded = foldedBelow(plain, depth);
    if (folded.length <= width) return folded;
  }
  const folded = foldedBelow(plain, 2);
  const open = folded.indexOf('<');
  if (open < 0) return cutInTheMiddle(folded, width);
  if (open + '<…>'.length > width) return cutInTheMiddle(folded.slice(0, open), width);
  return `${folded.slice(0, width - 2)}…>`;
}

/** Replaces the template arguments that lie more than `most` lists deep with an ellipsis. */
function foldedBelow(name: string, most: number): string {
  let depth = 0;
  let folded = '';
  for (const piece of name.split(/([<>])/)) {
    if (piece === '>') depth--;
    if (depth <= most) folded += piece;
    if (piece === '<' && ++depth === most + 1) folded += '…';
  }
  return folded;
}

/** Library kernels differ at both ends: `sm90_xmma_gemm_…_tilesize128x128x64`. */
function cutInTheMiddle(text: string, width: number): string {
  if (text.length <= width) return text;
  const tail = Math.floor((width - 1) / 3);
  return `${text.slice(0, Math.max(0, width - 1 - tail))}…${text.slice(text.length - tail)}`;
}
