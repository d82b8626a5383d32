import { withoutParameters } from '../kernel/name.js';
import { unique } from '../base/records.js';

const ANONYMOUS = /\(anonymous namespace\)::|<unnamed>::/g;
/** Fewer characters of a name than this say nothing. */
export const LEAST_SHOWN = 8;

/** What says least goes first: the parameters, the namespaces, then the template arguments from the innermost outwards. */
export function shortened(name: string, width: number): string {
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
export function plain(name: string): string {
  return withoutParameters(name)
    .replace(ANONYMOUS, '')
    .replace(/\b\w+::| (?=>)/g, '');
}

export function templateOf(plainName: string): string {
  return plainName.split('<', 1)[0];
}

export function wordsOf(name: string): string[] {
  const plainName = plain(name);
  return unique(plainName.slice(templateOf(plainName).length).match(/\w+/g) ?? []);
}

export function withWord(template: string, word: string, width: number): string {
  const room = Math.max(Math.min(LEAST_SHOWN, width >> 1), width - word.length - '<>'.length);
  const start = upTo(template, room);
  const left = width - start.length - '<>'.length;
  if (word.length + '……'.length <= left) return `${start}<…${word}…>`;
  return `${start}<${cutInTheMiddle(word, left)}>`;
}

export function upTo(text: string, width: number): string {
  return text.length <= width ? text : `${text.slice(0, width - 1)}…`;
}

/** The start of `text`, and the stretch from the word that holds the character `at`. */
export function around(text: string, at: number, width: number): string {
  const head = (width >> 1) - 1;
  const word = /[A-Za-z\d]*$/.exec(text.slice(Math.max(0, at - (head >> 1)), at))?.[0] ?? '';
  const start = Math.min(at - word.length, text.length - (width - head - 1));
  return start <= head || at + 4 < width
    ? upTo(text, width)
    : `${text.slice(0, head)}…${upTo(text.slice(start), width - head - 1)}`;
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
