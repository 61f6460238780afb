// Compaction: what it is told to keep, and the report of it.

import type { EngineInterface, SessionCompactResult } from 'claude-code'
import { record } from './link.ts'
import type { CompactionCause } from './wire.ts'

const KEEP =
  'Keep in the summary, precisely: every request that the user made, the decisions taken and their reasons, ' +
  'the files read or changed, the errors met and how each was solved, and the work that is still open.'

/** For a compaction between turns: the user's next prompt will answer what they last read. */
export const KEEP_THE_END =
  'The user has yet to reply to your last answer. End the summary with that answer, and with any question that is ' +
  'still open, word for word.'

let summary: string | undefined

export function withKeepInstruction(instructions?: string): string {
  return instructions === undefined || instructions.trim() === '' ? KEEP : `${instructions}\n\n${KEEP}`
}

/** The raw summary comes in a hook of its own, just before the result that it belongs to. */
export function holdSummary(text: string): void {
  summary = text
}

export function report($: EngineInterface, result: SessionCompactResult, cause: CompactionCause): void {
  if (result.skip !== undefined) return
  const { tokensBefore, tokensAfter, usage, messages } = result
  const { agentId } = cause
  const text = agentId === undefined ? (summary ?? messages[0]?.text) : undefined
  if (agentId === undefined) summary = undefined
  record($, { type: 'compacted', ...cause, tokensBefore, tokensAfter, usage, summary: text })
}
