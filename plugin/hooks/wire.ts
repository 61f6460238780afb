// What the plugin and `pw bridge` say to each other, one JSON value to a line. `src/claude/wire` is the other end.

export const WIRE_VERSION = 1

/** A fact for the bridge. Claude Code's own payloads go as they come; the bridge picks what it knows. */
export type Fact = { readonly type: string } & Readonly<Record<string, unknown>>

export type Route = {
  readonly model?: string
  readonly effort?: 'low' | 'medium' | 'high' | 'xhigh' | 'max'
}

/** By agent type in lower case, with `*` for the rest. */
export type Routes = Readonly<Record<string, Route>>

export type Command = { readonly name: string; readonly description: string; readonly argumentHint?: string }

/** Says that a fact is on record, and answers it if it was a question. */
export type Ack = {
  readonly type: 'ack'
  readonly seq: number
  readonly text?: string
  readonly error?: string
  readonly offerPlan?: boolean
}

export type Order =
  | { readonly type: 'settings'; readonly routes: Routes; readonly window?: string; readonly commands: readonly Command[] }
  | { readonly type: 'notice'; readonly text: string }
  | { readonly type: 'measure' }
  | { readonly type: 'ping' | 'compact'; readonly before: number }
