// The band above the prompt, for a session outside tmux. The bridge lays it out.

import type { EngineInterface } from 'claude-code'
import { tell } from './link.ts'
import type { Piece } from './wire.ts'

let rows: readonly (readonly Piece[])[] = []
let columns: number | undefined

export function bandColumns(): number | undefined {
  return columns
}

/** The prompt may first be drawn while the bridge starts, which is too late for the hello and too early to be heard. */
export function tellColumnsAgain($: EngineInterface): void {
  if (columns !== undefined) tell($, { type: 'columns', columns })
}

export function setBand($: EngineInterface, drawn: typeof rows): void {
  if (drawn.length === 0 && rows.length === 0) return
  rows = drawn
  $.ui.invalidate('ui.render')
}

/** The rows to draw now. If the room has changed, the bridge sends others. */
export function bandFor($: EngineInterface, room: number): typeof rows {
  if (room !== columns) tell($, { type: 'columns', columns: room })
  columns = room
  return rows
}
