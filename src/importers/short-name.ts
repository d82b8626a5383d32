import { withoutParameters } from '../kernel/name.js';
import { maxBy, minBy } from '../language/arithmetic.js';
import { groupBy, unique } from '../language/records.js';

const ANONYMOUS = /\(anonymous namespace\)::|<unnamed>::/g;
/** An id ends in the labels that tell it from its namesakes: `matmul [warps=8,stages=3]`. */
const LABELLED = /^(.+)( \[[^[\]]*\])$/;
const LEAST_SHOWN = 8;
/** Labels give way until the name has this much. */
const ROOM_FOR_NAME = 26;

/**
 * A C++ name or an id in at most `width` characters. What says least goes first: the parameters, the
 * namespaces, then the template arguments from the innermost outwards.
 */
export function shortName(id: string, width: number): string {
  return id.length <= width ? id : withLabels(id, width, shortened);
}

/** Short names for one table. Instances of a template that would look alike each show a word that few others have. */
export function shortNames(ids: readonly string[], width: number): string[] {
  const short = new Map(unique(ids).map((id) => [id, shortName(id, width)]));
  const cut = [...short.keys()].filter((id) => short.get(id) !== id && id.includes('<'));
  for (const instances of groupBy(cut, (id) => templateOf(plain(nameOf(id)))).values()) {
    const names = unique(instances.map(nameOf));
    const labelled = maxBy(instances, (id) => id.length - nameOf(id).length);
    const least = Math.max(Math.min(width, ROOM_FOR_NAME), width - labelled.length + nameOf(labelled).length);
    if (unique(names.map((name) => shortened(name, least))).length === names.length) continue;
    const uses = groupBy(names.flatMap(wordsOf), (word) => word);
    // Of equally rare words, the longest is most likely the operation and not a type.
    const rarity = (word: string): number => (uses.get(word)?.length ?? 0) - word.length / 1000;
    const telling = (name: string, room: number): string => {
      const words = wordsOf(name);
      return words.length === 0
        ? shortened(name, room)
        : withWord(templateOf(plain(name)), minBy(words, rarity), room);
    };
    for (const id of instances) if (width >= 2 * LEAST_SHOWN) short.set(id, withLabels(id, width, telling));
  }
  return ids.map((id) => short.get(id) ?? id);
}

function nameOf(id: string): string {
  return LABELLED.exec(id)?.[1] ?? id;
}

/** Where room is short, `warps=8` becomes `w=8`. */
function withLabels(id: string, width: number, shorten: (name: string, width: number) => string): string {
  const [, name = id, labels = ''] = LABELLED.exec(id) ?? [];
  const wanted = Math.min(plain(name).length, Math.max(ROOM_FOR_NAME, width >> 1));
  const brief = labels.replace(/\b([a-z])[a-z]+=/g, '$1=');
  const shown = [labels, brief].find((each) => wanted + each.length <= width);
  if (shown !== undefined) return shorten(name, width - shown.length) + shown;
  const room = width - wanted;
  if (room < LEAST_SHOWN || wanted < plain(name).length) return shorten(name, width);
  return `${shorten(name, wanted)} […${brief.slice(' […'.length - room)}`;
}

function shortened(name: string, width: number): string {
  if (name.length <= width) return name;
  const qualified = withoutParameters(name).replace(ANONYMOUS, '');
  if (qualified.length <= width) return qualified;
  const unqualified = plain(name);
  let folded = unqualified;
  for (const depth of [3, 2]) if (folded.length > width) folded = foldedBelow(unqualified, depth);
  if (folded.length <= width) return folded;
  const template = templateOf(folded);
  const hasRoom = template !== folded && template.length + '<…>'.length <= width;
  return hasRoom ? `${folded.slice(0, width - 2)}…>` : cutInTheMiddle(template, width);
}

/** Without parameters and namespaces. */
function plain(name: string): string {
  return withoutParameters(name)
    .replace(ANONYMOUS, '')
    .replace(/\b\w+::| (?=>)/g, '');
}

function templateOf(plainName: string): string {
  return plainName.split('<', 1)[0];
}

function wordsOf(name: string): string[] {
  const plainName = plain(name);
  return unique(plainName.slice(templateOf(plainName).length).match(/\w+/g) ?? []);
}

function withWord(template: string, word: string, width: number): string {
  const room = Math.max(Math.min(LEAST_SHOWN, width >> 1), width - word.length - '<>'.length);
  const start = template.length > room ? `${template.slice(0, room - 1)}…` : template;
  const left = width - start.length - '<>'.length;
  if (word.length + '……'.length <= left) return `${start}<…${word}…>`;
  return `${start}<${cutInTheMiddle(word, left)}>`;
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
