// What the plugin and `pw bridge` say to each other, one JSON value to a line. `src/claude/wire` is the other end.

import type { AgentInfo, ContextCategoryId, ModelUsage, SessionEndReason, SessionState, SessionUsage } from 'claude-code'

export const WIRE_VERSION = 1

type Maybe<T> = T | undefined

/** Claude Code's own figures. What follows `percentOverride` comes only with a full reading. */
export type Reading = Omit<SessionUsage, 'context'> & {
  tokens: Maybe<number>
  window: number
  model: string
  percentOverride: Maybe<string>
  compaction?: { at: Maybe<number>; whenIdle: { isOff: boolean; from: Maybe<string> } }
  agentTypes?: string[]
  root?: string
  startingContext?: { id: Maybe<ContextCategoryId>; tokens: number }[]
}

type AgentSketch = {
  agentId: Maybe<string>
  subagentType: string
  name: Maybe<string>
  description: string
  parentAgentId: Maybe<string>
  model: Maybe<string>
}

export type Hello = {
  type: 'hello'
  interactive: boolean
  canStop: true
  hasPwCommand: true
  tellsOfTyping: true
  isHalted: boolean
  columns: Maybe<number>
  transcriptPath: string
  state: Maybe<SessionState>
  cwd: string
  tools: string[]
  agents: (AgentSketch & Pick<AgentInfo, 'status' | 'startTime'>)[]
  reading: Reading
}

/** An agent that is about to start, with what its call asks for. */
export type Launch = { agentType: string; model?: Maybe<string>; effort?: Maybe<string>; parentModel?: string; resumes?: Maybe<string> }

/** Why pw orders a compaction. */
export type CompactionReason = 'break' | 'keeper' | 'by_hand'

export type CompactionCause = { trigger: string; agentId?: Maybe<string>; reason?: Maybe<CompactionReason> }

/** A fact is of the current conversation and of this moment, unless it says otherwise. */
export type Fact = { session?: string; at?: number } & (
  | Hello
  | { type: 'end'; reason: SessionEndReason }
  | { type: 'state'; state: SessionState }
  | { type: 'measure'; reading: Reading }
  | { type: 'prompt'; promptId: Maybe<string>; text: string; origin: string; isCommand: boolean }
  | { type: 'typed' }
  | { type: 'columns'; columns: number }
  | { type: 'may_start' }
  | { type: 'denied'; variable: string; reason: string }
  | { type: 'turn_start'; turnId: string; agentId: Maybe<string>; isTyped: boolean }
  | { type: 'turn_end'; turnId: string; agentId: Maybe<string>; reason: string; usage: Maybe<ModelUsage> }
  | ({ type: 'spawn'; routedFrom: Maybe<string> } & AgentSketch)
  | ({ type: 'route' } & Launch)
  | { type: 'permission'; agentId: Maybe<string>; tool: string; input: unknown }
  | { type: 'rewound'; tokens: Maybe<number> }
  | ({
      type: 'compacted'
      tokensBefore: Maybe<number>
      tokensAfter: Maybe<number>
      usage: Maybe<ModelUsage>
      summary: Maybe<string>
    } & CompactionCause)
  | { type: 'pinged'; usage: ModelUsage }
  | { type: 'kept'; isDone: boolean; isPutOff: boolean; reason: Maybe<CompactionReason>; failure: Maybe<string> }
  | { type: 'draft_changed' }
  | { type: 'fresh'; left: string; isDone: boolean; failure: Maybe<string> }
  | { type: 'tools'; front: string[]; behind: string[]; lastReply: string | undefined }
  | { type: 'skills'; listing: string; unused: readonly string[]; agentId: Maybe<string> }
  | { type: 'plan_tool' }
  | { type: 'plan'; call: unknown }
  | { type: 'command'; command: string; args: string; columns: Maybe<number> }
)

export type Route = {
  readonly model?: string
  readonly effort?: 'low' | 'medium' | 'high' | 'xhigh' | 'max'
}

/** By agent type in lower case, with `*` for the rest. */
export type Routes = Readonly<Record<string, Route>>

export type Command = { readonly name: string; readonly description: string; readonly argumentHint?: string }

/** Tools by name, and skills by a digest that only the bridge reads. */
export type Fit = { readonly hidden: readonly string[]; readonly fronted: readonly string[]; readonly skills: readonly string[] }

/** Says that a fact is on record, and answers it if it was a question. */
export type Ack = {
  readonly type: 'ack'
  readonly seq: number
  readonly text?: string
  readonly error?: string
  readonly offerPlan?: boolean
  readonly hasCaps?: boolean
  readonly stopsAtCaps?: boolean
  readonly route?: Route
  readonly fitsTools?: boolean
  readonly fit?: Fit
}

export type Piece = { readonly text: string; readonly color?: string; readonly bold?: true; readonly dimColor?: true }

/** The model reads the `reason`, the user a `refusal`, and a run with nobody at the prompt prints the `parting`. */
export type Halt = {
  readonly type: 'halt'
  readonly since: number
  readonly reason: string
  readonly refusal?: string
  readonly parting?: string
  readonly letsTurnEnd?: boolean
}

export type PauseOrder =
  | { readonly type: 'ping'; readonly before: number }
  | { readonly type: 'compact'; readonly before: number; readonly reason?: CompactionReason; readonly quietSince?: number }

export type Order =
  | { readonly type: 'settings'; readonly routes: Routes; readonly window?: string; readonly commands: readonly Command[] }
  | { readonly type: 'notice'; readonly text: string }
  | { readonly type: 'measure' }
  | PauseOrder
  | { readonly type: 'watch_draft'; readonly isOn: boolean }
  | { readonly type: 'fresh'; readonly note: string }
  | { readonly type: 'idle_compaction'; readonly isHeld: boolean }
  | { readonly type: 'stop_agent'; readonly agentId: string; readonly reason?: string }
  | { readonly type: 'band'; readonly rows: readonly (readonly Piece[])[] }
  | Halt
  | { readonly type: 'go_on' }
  | { readonly type: 'stand_down' }
  /** The fact has arrived but is not on record yet, so it stays among the unacknowledged. */
  | { readonly type: 'unsaved'; readonly seq: number }
