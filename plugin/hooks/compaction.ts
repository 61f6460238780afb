// Compaction: where it happens, what it is told to keep, and the report of it.

import type { EngineInterface, SessionCompactResult } from 'claude-code'
import { record } from './link.ts'

const KEEP =
  'Keep in the summary, precisely: every request that the user made, the decisions taken and their reasons, ' +
  'the files read or changed, the errors met and how each was solved, and the work that is still open.'
/** Stands for a variable that the process started without. */
const UNSET = 'unset'

let summary: string | undefined
let wanted: string | undefined

export function withKeepInstruction(instructions?: string): string {
  return instructions === undefined || instructions.trim() === '' ? KEEP : `${instructions}\n\n${KEEP}`
}

/** The raw summary comes in a hook of its own, just before the result that it belongs to. */
export function holdSummary(text: string): void {
  summary = text
}

export function report($: EngineInterface, result: SessionCompactResult, trigger: string, agentId?: string): void {
  if (result.skip !== undefined) return
  const { tokensBefore, tokensAfter, usage, messages } = result
  const text = agentId === undefined ? (summary ?? messages[0]?.text) : undefined
  if (agentId === undefined) summary = undefined
  record($, { type: 'compacted', trigger, agentId, tokensBefore, tokensAfter, usage, summary: text })
}

/** Sets Claude Code's compaction window, or with none restores the one that the process started with. */
export async function setWindow($: EngineInterface, window?: string): Promise<void> {
  wanted = window
  // Children and a reloaded plugin inherit pw's value, so the user's own is kept beside it.
  let original = await $.env.get('PW_ORIGINAL_COMPACT_WINDOW')
  if (original === undefined) {
    if (window === undefined) return
    original = (await $.env.get('CLAUDE_CODE_AUTO_COMPACT_WINDOW')) ?? UNSET
    await $.env.set('PW_ORIGINAL_COMPACT_WINDOW', original)
  }
  await $.env.set('CLAUDE_CODE_AUTO_COMPACT_WINDOW', window ?? (original === UNSET ? undefined : original))
}

/** Whenever Claude Code saves its settings, as `/model` does, it applies their variables again, over pw's. */
export async function holdWindow($: EngineInterface): Promise<void> {
  if (wanted !== undefined && wanted !== (await $.env.get('CLAUDE_CODE_AUTO_COMPACT_WINDOW'))) await setWindow($, wanted)
}
