export function yaml(): typeof import('yaml');
export function csv(): typeof import('csv-parse/sync');
export function stringWidth(): (text: string) => number;
export function msgpack(): typeof import('@msgpack/msgpack');
export function fflate(): typeof import('fflate');
export function lz4(): typeof import('lz4js');
export function zstd(): typeof import('fzstd');
export function crc32(): typeof import('crc-32');
