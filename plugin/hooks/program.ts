// `pw setup` writes this file anew, with pw's own path ahead of the search on PATH.
export const PROGRAMS: readonly string[] = ['pw']
