/** The last part of a path, whichever system wrote it. */
export function fileName(path: string): string {
  return path.slice(Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1);
}

/** The same without its extension. */
export function fileStem(path: string): string {
  return fileName(path).replace(/\.\w+$/, '');
}
