// The variables of Claude Code's that pw sets. Children and a reloaded plugin inherit pw's value, so the user's own is
// kept in a second variable. Claude Code wants each name as a literal in the call.

import type { EngineInterface } from 'claude-code'

/** Stands for a variable that the process started without. */
const UNSET = 'unset'
/** More than any context. */
const NEVER = '9999999'

let window: string | undefined
let isIdleCompactionHeld = false

function usersOwn(kept: string): string | undefined {
  return kept === UNSET ? undefined : kept
}

/** Sets Claude Code's compaction window, or with none restores the one that the process started with. */
export async function setWindow($: EngineInterface, wanted?: string): Promise<void> {
  window = wanted
  let original = await $.env.get('PW_ORIGINAL_COMPACT_WINDOW')
  if (original === undefined) {
    if (wanted === undefined) return
    original = (await $.env.get('CLAUDE_CODE_AUTO_COMPACT_WINDOW')) ?? UNSET
    await $.env.set('PW_ORIGINAL_COMPACT_WINDOW', original)
  }
  await $.env.set('CLAUDE_CODE_AUTO_COMPACT_WINDOW', wanted ?? usersOwn(original))
}

/** Keeps Claude Code from compacting by itself in a pause, or lets it again. */
export async function holdIdleCompaction($: EngineInterface, isHeld: boolean): Promise<void> {
  isIdleCompactionHeld = isHeld
  if ((await $.env.get('PW_ORIGINAL_IDLE_COMPACT')) === undefined && !isHeld) return
  const original = await idleCompactionFrom($)
  await $.env.set('PW_ORIGINAL_IDLE_COMPACT', original ?? UNSET)
  await $.env.set('CLAUDE_CODE_IDLE_COMPACT_MIN_TOKENS', isHeld ? NEVER : original)
}

/** The user's own value for the context from which Claude Code compacts in a pause. */
export async function idleCompactionFrom($: EngineInterface): Promise<string | undefined> {
  const original = await $.env.get('PW_ORIGINAL_IDLE_COMPACT')
  return original === undefined ? $.env.get('CLAUDE_CODE_IDLE_COMPACT_MIN_TOKENS') : usersOwn(original)
}

/** Whenever Claude Code saves its settings, as `/model` does, it applies their variables again, over pw's. */
export async function reassert($: EngineInterface): Promise<void> {
  if (window !== undefined && window !== (await $.env.get('CLAUDE_CODE_AUTO_COMPACT_WINDOW'))) await setWindow($, window)
  if (isIdleCompactionHeld && NEVER !== (await $.env.get('CLAUDE_CODE_IDLE_COMPACT_MIN_TOKENS'))) {
    await holdIdleCompaction($, true)
  }
}

export async function restoreAll($: EngineInterface): Promise<void> {
  await Promise.all([setWindow($), holdIdleCompaction($, false)])
}
